package fodf

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume"
)

const (
	// maxOrder lets a lane's coefficients and amplitudes fit in a CUDA block's shared memory.
	maxOrder = 80
	// maxValue keeps every sum of coefficients or amplitudes finite.
	maxValue = 1e25
)

// A Field is an fODF in each voxel, or a diffusion signal, with the map that stops streamlines. Any number of getters may share it.
type Field struct {
	shape  volume.Shape
	affine volume.Affine
	reading
	order  int
	origin Origin

	coefficients []float32 // (z, y, x, channels), so that a voxel's are one short read; of a series, its signals
	series       *series   // or nil
	stopGrid     stopGrid
	stop         []float32 // (z, y, x)
	unusable     int
	cutoff       float64
	warnings     []string
}

// NewField copies the coefficients in sh, which has a volume for each, and the stopping map, which may be on any grid.
//
// With an empty basis it takes MRtrix's if the file is that program's, and otherwise the one in which neighbouring peaks continue
// each other. If those cannot tell, the error wraps [ErrAmbiguous]. A basis that is given has its own frame, unless that is given too.
//
// A voxel with a NaN or infinite coefficient counts as empty, and such a value in the stopping map as 0.
func NewField(sh, stop *volume.Volume, basis Basis, frame Frame) (*Field, error) {
	if err := cmp.Or(cmp.Or(basis, Descoteaux07Legacy).Validate(), cmp.Or(frame, VoxelFrame).Validate()); err != nil {
		return nil, err
	}
	order, err := orderOfImage(sh)
	if err != nil {
		return nil, fmt.Errorf("the image of coefficients: %w", err)
	}
	voxels, count, channels := sh.Shape.Len(), coefficientsOf(order), channelsFor(order)
	f, err := newField(sh, stop, order, channels, func(rows []float32, lo, hi int) {
		simd.Transpose(rows, sh.Data[lo:], count, hi-lo, channels, voxels)
	})
	if err != nil {
		return nil, err
	}
	s := f.survey(func(voxel int) []float32 { return f.coefficients[voxel*channels:][:count] })
	if s.isSignal() {
		return nil, fmt.Errorf("the image of coefficients: none of its %d volumes is ever negative, so it holds a diffusion series or amplitudes, "+
			"and no coefficients: fit fODFs to it, or track it with the getter %s", count, Bootstrap)
	}
	if err := f.settle(s, reading{basis, frame}, sh.Writer == "MRtrix"); err != nil {
		return nil, err
	}
	f.cutoff = s.cutoff(f.basis)
	return f, nil
}

// newField has fill write the rows of a range of voxels.
func newField(image, stop *volume.Volume, order, channels int, fill func(rows []float32, lo, hi int)) (f *Field, err error) {
	f, voxels := &Field{shape: image.Shape, affine: image.Affine, order: order}, image.Shape.Len()
	var unusable map[int]bool
	if f.stopGrid, f.stop, unusable, err = newStopMap(stop, f.shape, f.affine); err != nil {
		return nil, fmt.Errorf("the stopping map: %w", err)
	}
	if err := memory.CheckFits(4 * voxels * channels); err != nil {
		return nil, fmt.Errorf("there is no room for the field: %w", err)
	}
	f.coefficients, f.unusable = memory.Dense[float32](voxels*channels), len(unusable)
	const block = 256 // voxels, so that they are checked while in the cache
	for lo := 0; lo < voxels; lo += block {
		hi := min(lo+block, voxels)
		fill(f.coefficients[lo*channels:], lo, hi)
		for i := lo; i < hi; i++ {
			if row := f.coefficients[i*channels:][:channels]; !(simd.SumSquares(row) <= maxValue*maxValue) {
				if clear(row); f.stopGrid.isOwn || !unusable[i] {
					f.unusable++
				}
			}
		}
	}
	return f, nil
}

// Origin says where the basis and the frame came from.
func (f *Field) Origin() Origin { return f.origin }

// Warnings say where the data contradict the basis or the frame that was given, or the file's header.
func (f *Field) Warnings() []string { return f.warnings }

// Basis returns the basis that the coefficients are read in.
func (f *Field) Basis() Basis { return f.basis }

// Frame returns the frame that directions are taken in.
func (f *Field) Frame() Frame { return f.frame }

// Order returns the highest order of the harmonics.
func (f *Field) Order() int { return f.order }

// UnusableVoxels returns the number of voxels that held a NaN or an infinity.
func (f *Field) UnusableVoxels() int { return f.unusable }

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// channelsFor returns the length of a voxel's row: its coefficients, then zeros.
func channelsFor(order int) int { return roundUp(coefficientsOf(order), simd.BlendStep) }

func countVolumes(v *volume.Volume) (int, error) {
	if v == nil {
		return 0, errors.New("it is missing")
	}
	voxels, err := dtype.Count(v.Shape[:])
	if err != nil {
		return 0, err
	}
	if voxels == 0 || len(v.Data) == 0 || len(v.Data)%voxels != 0 {
		return 0, fmt.Errorf("it has %d values for %s voxels", len(v.Data), inFileOrder(v.Shape))
	}
	return len(v.Data) / voxels, v.Affine.Validate()
}

func orderOfImage(sh *volume.Volume) (int, error) {
	count, err := countVolumes(sh)
	switch {
	case err != nil:
		return 0, err
	case count == 1:
		return 0, errors.New("it has one volume, which holds no directions: give a 4D image with a volume for each coefficient")
	case count > coefficientsOf(maxOrder):
		return 0, fmt.Errorf("it has %d volumes: keep the first %d, which are orders 0 to %d", count, coefficientsOf(maxOrder), maxOrder)
	}
	return orderOf(count)
}

func inFileOrder(s volume.Shape) string { return fmt.Sprintf("%d×%d×%d", s[2], s[1], s[0]) }
