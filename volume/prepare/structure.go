package prepare

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

// A structure is a mask in its place in the world.
type structure struct {
	*mask.Mask
	affine volume.Affine
}

func (s structure) world(i int) volume.World { return s.affine.ToWorld(s.Voxel(i).Point()) }

func (s structure) at(i int) r3.Vec { return curve.Vec(s.world(i)) }

// voxelMM returns the longest side of a voxel.
func (s structure) voxelMM() float64 {
	spacing := s.affine.SpacingMM()
	return slices.Max(spacing[:])
}

// boxAround returns the corners of the part of the structure's box that is within reach of another box.
func (s structure) boxAround(lo, hi volume.Voxel, reachMM float64) (volume.Voxel, volume.Voxel) {
	for axis, step := range s.affine.SpacingMM() {
		reach := int(min(math.Ceil(reachMM/step), float64(s.Shape[axis])))
		lo[axis], hi[axis] = max(lo[axis]-reach, s.Origin[axis]), min(hi[axis]+reach, s.Origin[axis]+s.Shape[axis]-1)
	}
	return lo, hi
}

// within yields the voxels of the box, set or not, that are within reach of a point, with their distances.
func (s structure) within(centre r3.Vec, reachMM float64) iter.Seq2[int, float64] {
	middle := s.affine.ToVoxel(curve.World(centre)).Voxel()
	lo, hi := s.boxAround(middle, middle, reachMM)
	return func(yield func(int, float64) bool) {
		for z := lo[0]; z <= hi[0]; z++ {
			for y := lo[1]; y <= hi[1]; y++ {
				for x := lo[2]; x <= hi[2]; x++ {
					v := volume.Voxel{z, y, x}
					if away := curve.Distance(curve.Vec(s.affine.ToWorld(v.Point())), centre); away <= reachMM && !yield(s.Index(v), away) {
						return
					}
				}
			}
		}
	}
}

func (s structure) index(w volume.World) int { return s.Index(s.affine.ToVoxel(w).Voxel()) }

func (s structure) holds(w volume.World) bool { return s.Has(s.affine.ToVoxel(w).Voxel()) }

// sample subdivides a line finely enough to visit the structure's voxels along it.
func (s structure) sample(line []volume.World) (points []volume.World, corner []bool) {
	spacing := s.affine.SpacingMM()
	return subdivide(line, max(slices.Min(spacing[:])/2, curve.Of(line).Length()/1e6))
}

// shareHeld returns the share of a line's length that is inside, judged at its points.
func (s structure) shareHeld(line []volume.World) float64 {
	inside := 0.0
	for i, w := range line {
		if s.holds(w) {
			inside += (distance(w, line[max(i-1, 0)]) + distance(w, line[min(i+1, len(line)-1)])) / 2
		}
	}
	return inside / curve.Of(line).Length()
}

// clipTo unsets the voxels that the scan does not cover, and counts those kept and those cut. It also gives one of the latter.
func (s structure) clipTo(scan *volume.Volume) (kept, cut, cutAt int) {
	toScan := between(s.affine, scan.Affine)
	for i, set := range s.Inside {
		if !set {
			continue
		}
		if scan.Shape.Contains(toScan(s.Voxel(i)).Voxel()) {
			kept++
		} else {
			s.Inside[i] = false
			cut, cutAt = cut+1, i
		}
	}
	return kept, cut, cutAt
}

// nearest returns the centre of the set voxel that is nearest to w.
func (s structure) nearest(w volume.World) (at volume.World) {
	least := math.Inf(1)
	for i, set := range s.Inside {
		if !set {
			continue
		}
		if d := distance(s.world(i), w); d < least {
			at, least = s.world(i), d
		}
	}
	return at
}
