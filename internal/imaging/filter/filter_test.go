package filter

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

func sample(shape volume.Shape, f func(p volume.Point) float64) []float32 {
	data := make([]float32, shape.Len())
	for i := range data {
		data[i] = float32(f(shape.Voxel(i).Point()))
	}
	return data
}

func ramp(p volume.Point) float64 { return 2*p[0] - 3*p[1] + 6*p[2] }

func TestMeijeringMatchesScikitImage(t *testing.T) {
	path := fixture.Path(t, "preprocessing/filters.npz")
	size, ct, err := npz.Load(path, "ct")
	require.NoError(t, err)
	_, want, err := npz.Load(path, "meijering_sigma1")
	require.NoError(t, err)
	shape := volume.Shape(size)
	for _, polarity := range []Polarity{Dark, Bright} {
		image := sample(shape, func(p volume.Point) float64 { return float64(polarity) * ct[shape.Index(p.Voxel())] })
		got := Meijering(image, shape, 1, polarity, Zero)
		highest := slices.Max(got)
		for i := range got {
			require.InDelta(t, want[i], got[i]/highest, 2e-5, "voxel %v", shape.Voxel(i))
		}
	}
}

func TestRidgeStrengthMatchesAnEigensolver(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		shift := 2 * r.NormFloat64()
		m := [6]float64{r.NormFloat64() + shift, r.NormFloat64() + shift, r.NormFloat64() + shift, r.NormFloat64(), r.NormFloat64(), r.NormFloat64()}
		var eigen mat.EigenSym
		require.True(t, eigen.Factorize(mat.NewSymDense(3, []float64{m[0], m[5], m[4], m[5], m[1], m[3], m[4], m[3], m[2]}), false))
		e, want := eigen.Values(nil), 0.0
		for i := range e {
			if v := e[i] + (e[(i+1)%3]+e[(i+2)%3])/4; math.Abs(v) > math.Abs(want) {
				want = v
			}
		}
		require.InDelta(t, max(want, 0), ridgeStrength(&m), 1e-9)
	}
	assert.Equal(t, 3.0, ridgeStrength(&[6]float64{2, 2, 2}))
}

func TestCosOfThird(t *testing.T) {
	for x := -1.0; x <= 1; x += 1.0 / 1024 {
		require.InDelta(t, math.Cos(math.Acos(x)/3), cosOfThird(x), 1e-10)
	}
}

func TestToningFirstChangesNothing(t *testing.T) {
	shape, out, step := volume.Shape{9, 37, 41}, volume.Shape{4, 20, 50}, [3]float64{2.2, 1.8, 0.8}
	src := sample(shape, func(volume.Point) float64 { return rand.NormFloat64() })
	square := func(dst, src []float32) {
		for i, v := range src {
			dst[i] = v * v
		}
	}
	got := ResampleToned(src, square, shape, out, volume.Point{}, step)
	square(src, src)
	assert.Equal(t, Resample(src, shape, out, volume.Point{}, step), got)
}

func TestGradientOfARampIsItsSlope(t *testing.T) {
	shape := volume.Shape{13, 14, 15}
	assert.InDelta(t, 7, GradientMagnitude(sample(shape, ramp), shape, 1)[shape.Index(volume.Voxel{6, 7, 7})], 1e-3)
}

func TestAFaceIsNoWall(t *testing.T) {
	for _, shape := range []volume.Shape{{1, 1, 1}, {2, 9, 3}, {12, 1, 13}} {
		flat := slices.Repeat([]float32{1}, shape.Len())
		assert.Less(t, slices.Max(GradientMagnitude(flat, shape, 1)), float32(1e-4))
		assert.Less(t, slices.Max(Meijering(flat, shape, 1, Bright, Nearest)), float32(1e-4))
		assert.InDeltaSlice(t, flat, Smooth(flat, shape, [3]float64{0, 0.6, 2}), 1e-4)
	}
}

func TestResampleKeepsPositions(t *testing.T) {
	shape, out := volume.Shape{20, 9, 30}, volume.Shape{4, 12, 6}
	origin, step := volume.Point{3.5, 1, 4.25}, [3]float64{3, 0.4, 2}
	want := sample(out, func(p volume.Point) float64 {
		return ramp(volume.Point{origin[0] + p[0]*step[0], origin[1] + p[1]*step[1], origin[2] + p[2]*step[2]})
	})
	src := sample(shape, ramp)
	assert.InDeltaSlice(t, want, Resample(src, shape, out, origin, step), 1e-4)
	assert.Equal(t, src, Resample(src, shape, shape, volume.Point{}, [3]float64{1, 1, 1}))
	assert.InDelta(t, ramp(volume.Point{3.2, 0.5, 7.9}), Interpolate(src, shape, volume.Point{3.2, 0.5, 7.9}), 1e-5)
	assert.InDelta(t, 0.75*6, Interpolate(src, shape, volume.Point{-0.25, 0, 1}), 1e-5)
}

func TestShrinkingDoesNotAlias(t *testing.T) {
	shape := volume.Shape{1, 1, 60}
	stripes := sample(shape, func(p volume.Point) float64 { return math.Mod(p[2], 2) })
	for _, v := range Resample(stripes, shape, volume.Shape{1, 1, 12}, volume.Point{0, 0, 4}, [3]float64{1, 1, 4}) {
		assert.InDelta(t, 0.5, v, 1e-6)
	}
}

func TestThreadCountChangesNothing(t *testing.T) {
	shape := volume.Shape{11, 12, 13}
	noise := sample(shape, func(volume.Point) float64 { return rand.Float64() })
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := Meijering(noise, shape, 1, Dark, Nearest)
	runtime.GOMAXPROCS(4)
	assert.Equal(t, want, Meijering(noise, shape, 1, Dark, Nearest))
}
