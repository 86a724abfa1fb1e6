package fodf

import (
	"cmp"
	"errors"
	"fmt"
	"math"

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
	// gridToleranceVox is how far apart two grids' voxels may lie, since files round their affines.
	gridToleranceVox = 0.01
)

// A Field is an fODF in each voxel, with the map that stops streamlines. Any number of getters may share it.
type Field struct {
	shape  volume.Shape
	affine volume.Affine
	basis  Basis
	frame  Frame
	order  int

	coefficients []float32 // (z, y, x, channels), so that a voxel's are one short read
	stop         []float32 // (z, y, x)
	unusable     int
}

// NewField copies the coefficients in sh, which has a volume for each, and the stopping map, which must be on the
// same grid. An empty basis is Descoteaux07Legacy, and an empty frame is the basis's.
//
// A voxel with a NaN or infinite coefficient counts as empty, and such a value in the stopping map as 0.
func NewField(sh, stop *volume.Volume, basis Basis, frame Frame) (*Field, error) {
	basis = cmp.Or(basis, Descoteaux07Legacy)
	frame = cmp.Or(frame, basis.Frame())
	if err := cmp.Or(basis.Validate(), frame.Validate()); err != nil {
		return nil, err
	}
	order, err := orderOfImage(sh)
	if err != nil {
		return nil, fmt.Errorf("the image of coefficients: %w", err)
	}
	if err := checkStopMap(stop, sh); err != nil {
		return nil, fmt.Errorf("the stopping map: %w", err)
	}

	f := &Field{shape: sh.Shape, affine: sh.Affine, basis: basis, frame: frame, order: order}
	voxels, count, channels := sh.Shape.Len(), coefficientsOf(order), channelsFor(order)
	if err := memory.CheckFits(4 * voxels * (channels + 1)); err != nil {
		return nil, fmt.Errorf("there is no room for the field: %w", err)
	}
	f.coefficients, f.stop = memory.Dense[float32](voxels*channels), make([]float32, voxels)
	const block = 256 // voxels, so that they are checked while in the cache
	for lo := 0; lo < voxels; lo += block {
		hi := min(lo+block, voxels)
		simd.Transpose(f.coefficients[lo*channels:], sh.Data[lo:], count, hi-lo, channels, voxels)
		for i := lo; i < hi; i++ {
			row := f.coefficients[i*channels:][:channels]
			goodRow, goodStop := simd.SumSquares(row) <= maxValue*maxValue, math.Abs(float64(stop.Data[i])) <= maxValue
			if !goodRow {
				clear(row)
			}
			if goodStop {
				f.stop[i] = stop.Data[i]
			}
			if !goodRow || !goodStop {
				f.unusable++
			}
		}
	}
	return f, nil
}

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

func checkStopMap(stop, sh *volume.Volume) error {
	const mend = "resample it onto the coefficients' grid"
	count, err := countVolumes(stop)
	switch {
	case err != nil:
		return err
	case count != 1:
		return fmt.Errorf("it has %d volumes: give one, such as FA or a mask", count)
	case stop.Shape != sh.Shape:
		return fmt.Errorf("it is on another grid, of %s voxels against %s: %s", inFileOrder(stop.Shape), inFileOrder(sh.Shape), mend)
	}
	for corner := range 8 {
		var p volume.Point
		for axis, n := range sh.Shape {
			p[axis] = float64(corner>>axis&1*n) - 0.5
		}
		q := sh.Affine.ToVoxel(stop.Affine.ToWorld(p))
		if apart := math.Hypot(math.Hypot(q[0]-p[0], q[1]-p[1]), q[2]-p[2]); !(apart <= gridToleranceVox) {
			return fmt.Errorf("it is on another grid, whose affine moves a corner by %.3g voxels: %s", apart, mend)
		}
	}
	return nil
}

func inFileOrder(s volume.Shape) string { return fmt.Sprintf("%d×%d×%d", s[2], s[1], s[0]) }
