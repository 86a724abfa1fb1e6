package env

import (
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
)

// maxPeakBricks bounds the mask of the peaks that a lane has visited.
const maxPeakBricks = 4096

// A cohort is the cases in the form that ops read. It shares their float arrays.
type cohort struct {
	cases     []*volume.Case
	shapes    [][3]int
	segCounts []int // exact, where segVoxels rounds to float32

	image, wall, fromStart, fromEnd *ops.Volumes
	seg, peaks                      *ops.Regions
	peakBricks                      int

	// One row for each case.
	shape     table // 3 int32
	voxelMM   table // 3 float32
	spacing   table // the mean of those
	segVoxels table
	wallScale table // what brings the wall map's largest value down to 1
}

// A table is a named tensor that lanes take rows of.
type table struct {
	name string
	rows *tensor.Dense
}

func newTable[T int32 | float32](name string, data []T, shape ...int) table {
	return table{name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))}
}

func newCohort(cases []*volume.Case, g Geometry) (*cohort, error) {
	if len(cases) == 0 || slices.Contains(cases, nil) {
		return nil, errors.New("there are no cases, or one is nil")
	}
	h := &cohort{cases: slices.Clone(cases)}
	var image, wall, fromStart, fromEnd [][]float32
	var seg, peaks [][]bool
	var shape []int32
	var voxelMM, spacing, segVoxels, wallScale []float32
	for _, c := range cases {
		if err := c.Validate(); err != nil {
			return nil, err
		}
		for axis, n := range c.Shape {
			if g.SlidePatch && g.PatchVox[axis] > n {
				return nil, fmt.Errorf("case %s: patch_size_vox %v is larger than its shape %v, and these rules do not pad: use a smaller patch",
					c.Name, g.PatchVox, c.Shape)
			}
			shape, voxelMM = append(shape, int32(n)), append(voxelMM, float32(c.Affine.SpacingMM()[axis]))
		}
		h.shapes = append(h.shapes, c.Shape)
		image, wall = append(image, c.Image), append(wall, c.Wall)
		fromStart, fromEnd = append(fromStart, c.GeodesicStart), append(fromEnd, c.GeodesicEnd)
		seg, peaks = append(seg, c.Seg), append(peaks, peakVolume(c))
		h.peakBricks = min(max(h.peakBricks, len(c.Peaks)), maxPeakBricks)
		spacing = append(spacing, float32(meanSpacingMM(c)))
		count := countTrue(c.Seg)
		h.segCounts, segVoxels = append(h.segCounts, count), append(segVoxels, float32(count))
		wallScale = append(wallScale, max(slices.Max(c.Wall), 1))
	}

	n := len(cases)
	h.shape, h.voxelMM = newTable("case shapes", shape, n, 3), newTable("case voxel sizes", voxelMM, n, 3)
	h.spacing, h.segVoxels = newTable("case spacings", spacing, n), newTable("case mask sizes", segVoxels, n)
	h.wallScale = newTable("case wall scales", wallScale, n)

	var errs [6]error
	h.image, errs[0] = ops.NewVolumes(h.shapes, image)
	h.wall, errs[1] = ops.NewVolumes(h.shapes, wall)
	h.fromStart, errs[2] = ops.NewVolumes(h.shapes, fromStart)
	h.fromEnd, errs[3] = ops.NewVolumes(h.shapes, fromEnd)
	h.seg, errs[4] = ops.NewRegions(h.shapes, seg)
	h.peaks, errs[5] = ops.NewRegions(h.shapes, peaks)
	return h, errors.Join(errs[:]...)
}

func peakVolume(c *volume.Case) []bool {
	isPeak := make([]bool, c.Shape.Len())
	for _, p := range c.Peaks {
		isPeak[c.Shape.Index(p)] = true
	}
	return isPeak
}

func meanSpacingMM(c *volume.Case) float64 {
	s := c.Affine.SpacingMM()
	return (s[0] + s[1] + s[2]) / 3
}

func countTrue(values []bool) (n int) {
	for _, v := range values {
		if v {
			n++
		}
	}
	return n
}
