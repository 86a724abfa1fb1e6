package track

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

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

// SeedsAgain yields the points over and over, up to most in all, for PropagatorOptions.Select.
func SeedsAgain(points []volume.World, most int64) iter.Seq2[volume.World, error] {
	return func(yield func(volume.World, error) bool) {
		for i := int64(0); i < most && len(points) > 0 && yield(points[i%int64(len(points))], nil); {
			i++
		}
	}
}

// jitterWord keeps the counters of seeds' positions apart from those of Lanes.Random, whose first word is smaller.
const jitterWord = 1 << 31

// SeedsIn yields seeds in each voxel of a mask that is over 0, in C order: its centre if perVoxel is 1, and otherwise
// uniform points that depend only on seed and where the voxel lies. The mask may have any grid.
func SeedsIn(mask *volume.Volume, perVoxel int, seed uint64) iter.Seq2[volume.World, error] {
	return func(yield func(volume.World, error) bool) {
		if err := checkSeedMask(mask, perVoxel); err != nil {
			yield(volume.World{}, err)
			return
		}
		for i, value := range mask.Data {
			for k := 0; value > 0 && k < perVoxel; k++ {
				at := mask.Affine.ToWorld(mask.Shape.Voxel(i).Point())
				if perVoxel > 1 {
					at, _ = jittered(mask, i, k, seed)
				}
				if !yield(at, nil) {
					return
				}
			}
		}
	}
}

// jittered returns the kth random point in a voxel, and a random word. The voxel goes by its place in the world, to a hundredth of a
// millimetre, so that cropping a mask changes nothing.
func jittered(mask *volume.Volume, voxel, k int, seed uint64) (volume.World, uint32) {
	p, counter := mask.Shape.Voxel(voxel).Point(), [4]uint32{jitterWord | uint32(k)}
	for axis, mm := range mask.Affine.ToWorld(p) {
		counter[axis+1] = uint32(int64(math.Round(100*mm + 0.123))) // off the halves, where rounding would decide
	}
	words := philox.Block(seed, counter)
	for axis := range p {
		p[axis] += philox.Open(words[axis]) - 0.5
	}
	return mask.Affine.ToWorld(p), words[3]
}

// SeedsThroughout yields up to most seeds at random in the voxels of a mask that are over 0, for PropagatorOptions.Select. It takes
// each voxel once in a random order, and then again, so that the seeds are spread evenly wherever the sequence ends.
func SeedsThroughout(mask *volume.Volume, most int64, seed uint64) iter.Seq2[volume.World, error] {
	return func(yield func(volume.World, error) bool) {
		if err := checkSeedMask(mask, 1); err != nil {
			yield(volume.World{}, err)
			return
		}
		type draw struct {
			at    volume.World
			turn  uint32
			voxel int
		}
		var round []draw
		for i, value := range mask.Data {
			if value > 0 {
				round = append(round, draw{voxel: i})
			}
		}
		for k, left := 0, most; left > 0 && len(round) > 0; k++ {
			for i := range round {
				round[i].at, round[i].turn = jittered(mask, round[i].voxel, k, seed)
			}
			slices.SortFunc(round, func(a, b draw) int { return cmp.Or(cmp.Compare(a.turn, b.turn), a.voxel-b.voxel) })
			for _, d := range round[:min(int64(len(round)), left)] {
				if left--; !yield(d.at, nil) {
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
