//go:build gpu

package gputest

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/internal/gpu/cudadriver"
)

// TF32Tolerance bounds the [Deviation] of a product on tensor cores from one of operands that [RoundToTF32] gave.
// Only the rounding of float32 sums is left between the two. Rounding the operands differently gives about 1e-3.
const TF32Tolerance = 1e-5

// RoundToTF32 returns the nearest number with 11 significant bits. A tie goes away from zero.
func RoundToTF32(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Round(fraction*(1<<11)), exponent-11)
}

// Deviation returns the largest error of any element, over the root mean square of want. It is NaN if an element is.
func Deviation(want, got []float64) float64 {
	var worst, squares float64
	for i, w := range want {
		worst, squares = max(worst, math.Abs(got[i]-w)), squares+w*w
	}
	return worst / math.Sqrt(squares/float64(len(want)))
}

// WrongTF32Device is TF32Device with a fault in its kernels, for showing that a test would find one: of every four
// operands, one reaches the tensor cores unrounded, and so is cut off. Do not call it from a parallel test.
func WrongTF32Device(t testing.TB) graph.Device {
	newDevice := cudadriver.NewDevice
	defer func() { cudadriver.NewDevice = newDevice }()
	cudadriver.NewDevice = func(driver cudadriver.Driver, tf32 bool) any { return newDevice(sabotaged{driver}, tf32) }
	device, err := cuda.New(cuda.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	return device
}

type sabotaged struct{ cudadriver.Driver }

func (d sabotaged) Capture(launches []cudadriver.Launch) (int, error) {
	const rounding = "-8388608" // the mask from which roundToTF32 makes its half unit
	launches = slices.Clone(launches)
	for i, l := range launches {
		pieces := strings.SplitAfter(l.PTX, rounding)
		for j := 0; j < len(pieces); j += 4 {
			pieces[j] = strings.Replace(pieces[j], rounding, "0", 1)
		}
		launches[i].PTX = strings.Join(pieces, "")
	}
	return d.Driver.Capture(launches)
}
