package env

import (
	"slices"

	"github.com/clew/clew/volume"
)

// A tube is a case as one source of progress sees it.
type tube struct {
	*volume.Case
	progress Progress
	// fromStart and fromEnd hold progress in millimetres, and -Inf where an agent may not be.
	fromStart, fromEnd []float32
	line               []volume.Point // the centreline from Start to End, a point every voxel or less
	segVoxels          int
	spacingMM          float64 // the mean over the axes
	wallScale          float32 // what brings the wall map's largest value down to 1
}

func newTube(c *volume.Case, p Progress) (*tube, error) {
	k := &tube{Case: c, progress: p.For(c), fromStart: c.GeodesicStart, fromEnd: c.GeodesicEnd, segVoxels: countTrue(c.Seg)}
	voxelMM := c.Affine.SpacingMM()
	k.spacingMM = (voxelMM[0] + voxelMM[1] + voxelMM[2]) / 3
	k.wallScale = max(slices.Max(c.Wall), 1)
	if k.progress == Centerline {
		return k, k.followCenterline()
	}
	return k, nil
}

// progressVox returns how far v is from the end behind an episode: -Inf if it cannot be reached from there.
func (k *tube) progressVox(s Start, v volume.Voxel) float64 {
	values := k.fromStart
	if s.Reversed {
		values = k.fromEnd
	}
	return float64(values[k.Shape.Index(v)]) / k.spacingMM
}

// middles returns the voxels along the tube at which an episode may begin.
func (k *tube) middles() []volume.Voxel {
	switch k.progress {
	case Centerline:
		return k.alongCenterline()
	case Coverage:
		return k.peaksOffWalls()
	}
	return k.Peaks
}

// tail returns n voxels that lead back from a start, about a voxel apart. Where there is no way back they repeat.
func (k *tube) tail(s Start, n int) []volume.Voxel {
	switch {
	case s.Voxel == s.origin(k.Case) || n == 0:
		return slices.Repeat([]volume.Voxel{s.Voxel}, n)
	case k.progress == Centerline:
		return k.centerlineTail(s, n)
	case k.progress == Coverage:
		return k.lumenTail(s, n)
	}
	tail, at := make([]volume.Voxel, n), s.Voxel
	for i := range tail {
		at = k.downhill(s, at)
		tail[i] = at
	}
	return tail
}

// downhill returns the neighbour of v down the steepest slope of progress, or v if it has none lower.
func (k *tube) downhill(s Start, v volume.Voxel) volume.Voxel {
	best, steepest, here := v, 0.0, k.progressVox(s, v)
	for next := range neighbours(k.Shape, v) {
		there := k.progressVox(s, next)
		if slope := (here - there) / distance(v.Point(), next.Point()); there >= 0 && slope > steepest {
			best, steepest = next, slope
		}
	}
	return best
}

// peakVolume has peaks only under the geodesic: the other sources are for fused masks, whose peaks lie in walls.
func (k *tube) peakVolume() []bool {
	isPeak := make([]bool, k.Shape.Len())
	if k.progress == Geodesic {
		for _, p := range k.Peaks {
			isPeak[k.Shape.Index(p)] = true
		}
	}
	return isPeak
}
