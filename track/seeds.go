package track

import (
	"errors"
	"fmt"
	"iter"

	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/internal/simd/philox"
	"github.com/clew/clew/volume"
)

// SeedsAt returns points as a sequence of seeds.
func SeedsAt(points ...volume.World) iter.Seq2[volume.World, error] {
	return func(yield func(volume.World, error) bool) {
		for _, p := range points {
			if !yield(p, nil) {
				return
			}
		}
	}
}

// jitterWord keeps the counters of seeds' positions apart from those of Lanes.Random, whose first word is smaller.
const jitterWord = 1 << 31

// SeedsIn yields seeds in each voxel of a mask that is over 0, in C order: its centre if perVoxel is 1, and otherwise
// uniform points that depend only on seed and the voxel. The mask may have any grid.
func SeedsIn(mask *volume.Volume, perVoxel int, seed uint64) iter.Seq2[volume.World, error] {
	return func(yield func(volume.World, error) bool) {
		if err := checkSeedMask(mask, perVoxel); err != nil {
			yield(volume.World{}, err)
			return
		}
		for i, value := range mask.Data {
			for k := 0; value > 0 && k < perVoxel; k++ {
				p := mask.Shape.Voxel(i).Point()
				if perVoxel > 1 {
					words := philox.Block(seed, [4]uint32{jitterWord, uint32(k), uint32(i), uint32(uint64(i) >> 32)})
					for axis := range p {
						p[axis] += philox.Open(words[axis]) - 0.5
					}
				}
				if !yield(mask.Affine.ToWorld(p), nil) {
					return
				}
			}
		}
	}
}

func checkSeedMask(mask *volume.Volume, perVoxel int) error {
	if mask == nil {
		return errors.New("the mask is nil")
	}
	if err := mask.Validate(); err != nil {
		return fmt.Errorf("the mask: %w", err)
	}
	return setting.Between("seeds per voxel", perVoxel, 1, 1<<30)
}

// fewSeeds is how many seeds are read ahead, to learn whether the job is too small for full chunks.
const fewSeeds = 1 << 13

// ReadAhead returns the same seeds and, if they are few, their number for PropagatorOptions.SeedCount, or else 0. Call
// stop when done with them.
func ReadAhead(seeds iter.Seq2[volume.World, error]) (same iter.Seq2[volume.World, error], few int, stop func(), err error) {
	next, stop := iter.Pull2(seeds)
	var first []volume.World
	for len(first) < fewSeeds {
		seed, err, ok := next()
		if !ok || err != nil {
			return SeedsAt(first...), max(len(first), 1), stop, err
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
