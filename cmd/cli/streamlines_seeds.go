package cli

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// seedsPerSelected is tckgen's limit.
const seedsPerSelected, mostSelected int64 = 1000, 1 << 40

func (f *streamlineFlags) readSeeds(cmd *cobra.Command, key uint64, draws bool) (iter.Seq2[volume.World, error], error) {
	most := cmp.Or(f.maxSeeds, seedsPerSelected*f.options.Select)
	switch {
	case f.mask == "" && most == 0:
		return pathfile.ReadPointsSeq(f.seeds, pathWarnings(cmd)), nil
	case f.mask == "":
		points, err := pathfile.ReadPoints(f.seeds, pathWarnings(cmd))
		if !draws {
			most = min(most, int64(len(points)))
		}
		return track.SeedsAgain(points, most), err
	}
	masks, err := readMasks(cmd, "--seed-mask", f.mask)
	if err != nil {
		return nil, err
	}
	if most > 0 {
		return track.SeedsThroughout(masks[0], most, key), nil
	}
	return track.SeedsIn(masks[0], f.perVoxel, key), nil
}

func readMasks(cmd *cobra.Command, flag string, files ...string) (masks []*volume.Volume, err error) {
	for _, file := range files {
		mask, err := volume.Read(file)
		if err != nil {
			return nil, err
		}
		if err := mask.Validate(); err != nil {
			return nil, fmt.Errorf("%s %s: %w", flag, file, err)
		}
		if flag == "--include" && slices.Max(mask.Data) <= 0 {
			return nil, fmt.Errorf("%s %s: the mask is empty", flag, file)
		}
		warnOfVolume(cmd, file, mask)
		masks = append(masks, mask)
	}
	return masks, nil
}
