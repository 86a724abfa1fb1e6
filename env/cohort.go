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
	tubes         []*tube
	shapes        [][3]int
	coverageCases int

	image, wall, fromStart, fromEnd *ops.Volumes // the last two are nil if the rules take no progress
	seg, peaks, shownMask           *ops.Regions
	volumes                         map[string]*ops.Volumes // by channel
	peakBricks                      int

	// One row for each case.
	shape      table // 3 int32
	voxelMM    table // 3 float32
	spacing    table // the mean of those
	segVoxels  table
	wallScale  table
	byCoverage table // int32: 1 if that is its progress
}

// A table is a named tensor that lanes take rows of.
type table struct {
	name string
	rows *tensor.Dense
}

func newTable[T int32 | float32](name string, data []T, shape ...int) table {
	return table{name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))}
}

func newCohort(cases []*volume.Case, g Geometry, t teaching) (*cohort, error) {
	if len(cases) == 0 || slices.Contains(cases, nil) {
		return nil, errors.New("there are no cases, or one is nil")
	}
	h := &cohort{peakBricks: 1}
	for _, c := range cases {
		if err := checkCase(c, g, t); err != nil {
			return nil, err
		}
		k, err := newTube(c, t.progress)
		if err != nil {
			return nil, err
		}
		h.tubes, h.shapes = append(h.tubes, k), append(h.shapes, c.Shape)
		h.peakBricks = min(max(h.peakBricks, len(c.Peaks)), maxPeakBricks)
	}
	h.addTables()
	if err := h.addArrays(t.progress != ""); err != nil {
		return nil, err
	}
	return h, h.addChannels(g, t.hiddenMasks)
}

func checkCase(c *volume.Case, g Geometry, t teaching) error {
	validate := c.Validate
	if c.Seg == nil && t.progress == "" {
		validate = c.ValidateScan
	}
	if err := validate(); err != nil {
		return err
	}
	for axis, n := range c.Shape {
		if g.SlidePatch && g.PatchVox[axis] > n {
			return fmt.Errorf("case %s: patch_size_vox %v is larger than its shape %v, and these rules do not pad: use a smaller patch",
				c.Name, g.PatchVox, c.Shape)
		}
	}
	return nil
}

func (h *cohort) addTables() {
	var shape, byCoverage []int32
	var voxelMM, spacing, segVoxels, wallScale []float32
	for i, k := range h.tubes {
		for axis, mm := range k.Affine.SpacingMM() {
			shape, voxelMM = append(shape, int32(k.Shape[axis])), append(voxelMM, float32(mm))
		}
		spacing, segVoxels = append(spacing, float32(k.spacingMM)), append(segVoxels, float32(k.segVoxels))
		wallScale, byCoverage = append(wallScale, k.wallScale), append(byCoverage, 0)
		if k.progress == Coverage {
			byCoverage[i] = 1
			h.coverageCases++
		}
	}
	n := len(h.tubes)
	h.shape, h.voxelMM = newTable("case shapes", shape, n, 3), newTable("case voxel sizes", voxelMM, n, 3)
	h.spacing, h.segVoxels = newTable("case spacings", spacing, n), newTable("case mask sizes", segVoxels, n)
	h.wallScale, h.byCoverage = newTable("case wall scales", wallScale, n), newTable("cases by coverage", byCoverage, n)
}

func (h *cohort) addArrays(withProgress bool) error {
	var image, wall, fromStart, fromEnd [][]float32
	var seg, peaks [][]bool
	for _, k := range h.tubes {
		image, wall = append(image, k.Image), append(wall, k.Wall)
		fromStart, fromEnd = append(fromStart, k.fromStart), append(fromEnd, k.fromEnd)
		seg, peaks = append(seg, k.Seg), append(peaks, k.peakVolume())
		if k.Seg == nil {
			seg[len(seg)-1] = make([]bool, k.Shape.Len())
		}
	}
	var errs [6]error
	h.image, errs[0] = ops.NewVolumes(h.shapes, image)
	h.wall, errs[1] = ops.NewVolumes(h.shapes, wall)
	h.seg, errs[2] = ops.NewRegions(h.shapes, seg)
	h.peaks, errs[3] = ops.NewRegions(h.shapes, peaks)
	if withProgress {
		h.fromStart, errs[4] = ops.NewVolumes(h.shapes, fromStart)
		h.fromEnd, errs[5] = ops.NewVolumes(h.shapes, fromEnd)
	}
	return errors.Join(errs[:]...)
}
