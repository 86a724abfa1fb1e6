package cli

import (
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func (f *streamlineFlags) readSeeds(cmd *cobra.Command, key uint64) (iter.Seq2[volume.World, error], error) {
	if f.mask == "" {
		return pathfile.ReadPointsSeq(f.seeds, pathWarnings(cmd)), nil
	}
	mask, err := volume.Read(f.mask)
	if err != nil {
		return nil, err
	}
	if err := mask.Validate(); err != nil {
		return nil, fmt.Errorf("--seed-mask %s: %w", f.mask, err)
	}
	warnOfVolume(cmd, f.mask, mask)
	return track.SeedsIn(mask, f.perVoxel, key), nil
}
