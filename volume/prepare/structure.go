package prepare

import (
	"math"
	"slices"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/mask"
)

// A structure is a mask in its place in the world.
type structure struct {
	*mask.Mask
	affine volume.Affine
}

func (s structure) world(i int) volume.World { return s.affine.ToWorld(s.Voxel(i).Point()) }

func (s structure) index(w volume.World) int { return s.Index(s.affine.ToVoxel(w).Voxel()) }

func (s structure) holds(w volume.World) bool { return s.Has(s.affine.ToVoxel(w).Voxel()) }

// sample subdivides a line finely enough to visit the structure's voxels along it.
func (s structure) sample(line []volume.World) (points []volume.World, corner []bool) {
	spacing := s.affine.SpacingMM()
	return subdivide(line, max(slices.Min(spacing[:])/2, lengthOf(line)/1e6))
}

// shareHeld returns the share of a line's length that is inside, judged at its points.
func (s structure) shareHeld(line []volume.World) float64 {
	inside := 0.0
	for i, w := range line {
		if s.holds(w) {
			inside += (distance(w, line[max(i-1, 0)]) + distance(w, line[min(i+1, len(line)-1)])) / 2
		}
	}
	return inside / lengthOf(line)
}

// clipTo unsets the voxels that the scan does not cover, and counts those kept and those cut.
func (s structure) clipTo(scan *volume.Volume) (kept, cut int) {
	toScan := between(s.affine, scan.Affine)
	for i, set := range s.Inside {
		if !set {
			continue
		}
		if scan.Shape.Contains(toScan(s.Voxel(i)).Voxel()) {
			kept++
		} else {
			s.Inside[i] = false
			cut++
		}
	}
	return kept, cut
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
