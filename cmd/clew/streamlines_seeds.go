package main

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

// fewSeeds is how many seeds are read ahead, to learn whether the job is too small for full chunks.
const fewSeeds = 1 << 13

// readAhead returns the same seeds and, if there are under fewSeeds, their number. Call stop when done with them.
func readAhead(seeds iter.Seq2[volume.World, error]) (same iter.Seq2[volume.World, error], few int, stop func(), err error) {
	next, stop := iter.Pull2(seeds)
	var first []volume.World
	for len(first) < fewSeeds {
		seed, err, ok := next()
		if !ok || err != nil {
			return track.SeedsAt(first...), max(len(first), 1), stop, err
		}
		first = append(first, seed)
	}
	return func(yield func(volume.World, error) bool) {
		for _, seed := range first {
			if !yield(seed, nil) {
				return
			}
		}
		for seed, err, ok := next(); ok && yield(seed, err); {
			seed, err, ok = next()
		}
	}, 0, stop, nil
}
