package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/internal/isa"
	"github.com/clew/clew/internal/simd/kerneltest"
	"github.com/clew/clew/internal/simd/work"
)

type binaryFunc = func(dst, a, b []float32)

func ignoringB(f func(dst, a []float32)) binaryFunc { return func(dst, a, _ []float32) { f(dst, a) } }

// An elementwiseCase may be off by ulps units in the last place, plus absolute, plus perB times the size of b.
type elementwiseCase struct {
	name                 string
	chosen, twin         binaryFunc
	want                 func(a, b float64) float64
	ulps, absolute, perB float64
}

func unaryCase(name string, chosen, twin func(dst, a []float32), want func(float64) float64,
	ulps, absolute float64,
) elementwiseCase {
	return elementwiseCase{
		name: name, chosen: ignoringB(chosen), twin: ignoringB(twin), ulps: ulps, absolute: absolute,
		want: func(a, _ float64) float64 { return want(a) },
	}
}

// finite keeps a reference from multiplying infinity by zero where the function has a limit.
func finite(x float64) float64 { return max(min(x, math.MaxFloat32), -math.MaxFloat32) }

var elementwiseCases = []elementwiseCase{
	{name: "Add", chosen: Add, twin: addGo, want: func(a, b float64) float64 { return a + b }},
	{name: "Sub", chosen: Sub, twin: subGo, want: func(a, b float64) float64 { return a - b }},
	{name: "Mul", chosen: Mul, twin: mulGo, want: func(a, b float64) float64 { return a * b }},
	{name: "Div", chosen: Div, twin: divGo, want: func(a, b float64) float64 { return a / b }},
	{name: "Min", chosen: Min, twin: minimumGo, want: func(a, b float64) float64 { return min(a, b) }},
	{name: "Max", chosen: Max, twin: maximumGo, want: func(a, b float64) float64 { return max(a, b) }},
	{name: "ReLUGrad", chosen: ReLUGrad, twin: reluGradGo, want: func(y, dy float64) float64 {
		if y > 0 {
			return dy
		}
		return 0
	}},
	{name: "GELUGrad", chosen: GELUGrad, twin: geluGradGo, ulps: 1, perB: 2e-7, want: func(x, dy float64) float64 {
		if x <= -geluReach {
			return 0 * dy
		}
		return dy * (math.Erfc(-x/math.Sqrt2)/2 + finite(x)*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi))
	}},
	unaryCase("Neg", Neg, negGo, func(a float64) float64 { return -a }, 0, 0),
	unaryCase("Abs", Abs, absGo, math.Abs, 0, 0),
	unaryCase("Sqrt", Sqrt, sqrtGo, math.Sqrt, 0, 0),
	unaryCase("ReLU", ReLU, reluGo, func(a float64) float64 { return max(a, 0) }, 0, 0),
	unaryCase("Exp", Exp, expGo, math.Exp, 1, 0),
	unaryCase("Log", Log, logGo, math.Log, 1, 0),
	unaryCase("Tanh", Tanh, tanhGo, math.Tanh, 2, 0),
	unaryCase("Sigmoid", Sigmoid, sigmoidGo, func(a float64) float64 { return 1 / (1 + math.Exp(-a)) }, 3, 0),
	unaryCase("GELU", GELU, geluGo, func(a float64) float64 {
		return max(a, -math.MaxFloat32) * math.Erfc(-a/math.Sqrt2) / 2
	}, 2, 1e-7),
}

// eachForm runs a test on the form of a routine that this machine chooses, and on its twin.
func eachForm[F any](t *testing.T, chosen, twin F, test func(t *testing.T, f F)) {
	t.Run("chosen", func(t *testing.T) { test(t, chosen) })
	if isa.AVX512 {
		kerneltest.WithoutAVX512(func() bool { return t.Run("AVX2", func(t *testing.T) { test(t, chosen) }) })
	}
	t.Run("twin", func(t *testing.T) { test(t, twin) })
}

// hardInputs returns every pair of some special values, then a sweep of the range where the functions bend, then
// arbitrary bit patterns.
func hardInputs() (a, b []float32) {
	special := []float32{float32(math.NaN())}
	for _, v := range []float32{
		0, 1e-45, 1e-39, 0x1p-126, 1e-20, 0.625, 1, geluReach, 10, 87.4, 88.72, 88.73, 103.9, 105, 1e20,
		math.MaxFloat32, float32(math.Inf(1)),
	} {
		special = append(special, v, -v)
	}
	for _, x := range special {
		for _, y := range special {
			a, b = append(a, x), append(b, y)
		}
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		a = append(a, float32(rng.NormFloat64()*3), float32(rng.NormFloat64()*50), math.Float32frombits(rng.Uint32()))
		b = append(b, float32(rng.NormFloat64()), float32(rng.NormFloat64()), math.Float32frombits(rng.Uint32()))
	}
	return a, b
}

func (c elementwiseCase) accepts(a, b, got float32) bool {
	want := float32(c.want(float64(a), float64(b)))
	if math.IsNaN(float64(want)) {
		return math.IsNaN(float64(got))
	}
	if math.IsInf(float64(want), 0) || math.IsInf(float64(got), 0) {
		// A result within rounding of the largest number may overflow or not.
		return got == want || c.ulps > 0 && math.Abs(finite(float64(got))/finite(float64(want))-1) < 1e-6
	}
	size := float32(math.Abs(float64(want)))
	tolerance := c.ulps*float64(max(size-math.Nextafter32(size, 0), math.SmallestNonzeroFloat32)) + c.absolute
	if c.perB > 0 {
		tolerance += c.perB * math.Abs(float64(b))
	}
	return math.Abs(float64(got)-float64(want)) <= tolerance
}

func TestElementwiseMatchesFloat64(t *testing.T) {
	a, b := hardInputs()
	for _, c := range elementwiseCases {
		t.Run(c.name, func(t *testing.T) {
			eachForm(t, c.chosen, c.twin, func(t *testing.T, f binaryFunc) {
				got := kerneltest.Poisoned(t, len(a))
				f(got, a, b)
				for i := range got {
					if !c.accepts(a[i], b[i], got[i]) {
						require.Failf(t, "wrong value", "f(%v, %v) = %v, want %v",
							a[i], b[i], got[i], c.want(float64(a[i]), float64(b[i])))
					}
				}
			})
		})
	}
}

func TestElementwiseGivesTheSameBitsAtAnyPlace(t *testing.T) {
	const longest = 77
	rng := rand.New(rand.NewPCG(3, 4))
	for _, c := range elementwiseCases {
		t.Run(c.name, func(t *testing.T) {
			eachForm(t, c.chosen, c.twin, func(t *testing.T, f binaryFunc) {
				a, b := kerneltest.Random(t, rng, longest), kerneltest.Random(t, rng, longest)
				want := make([]float32, longest)
				f(want, a, b)
				for start := range longest + 1 {
					got := kerneltest.Poisoned(t, longest-start)
					f(got, a[start:], b[start:])
					kerneltest.RequireSameBits(t, want[start:], got, "shifted")
				}
				overA, overB := slices.Clone(a), slices.Clone(b)
				f(overA, overA, b)
				f(overB, a, overB)
				kerneltest.RequireSameBits(t, want, overA, "in place of a")
				kerneltest.RequireSameBits(t, want, overB, "in place of b")
				require.Zero(t, testing.AllocsPerRun(2, func() { f(want, a, b) }))
			})
		})
	}
}

func TestShortSourcePanics(t *testing.T) {
	for _, c := range elementwiseCases {
		require.Panics(t, func() { c.chosen(make([]float32, 9), make([]float32, 8, 9), make([]float32, 9)) }, c.name)
	}
}

func TestGELUIsExactAtZeroAndFarFromIt(t *testing.T) {
	eachForm(t, GELU, geluGo, func(t *testing.T, f func(dst, a []float32)) {
		got := make([]float32, 5)
		f(got, []float32{0, -7, 7, -1e30, float32(math.Inf(-1))})
		require.Equal(t, []float32{0, 0, 7, 0, 0}, got)
	})
}

func TestFill(t *testing.T) {
	eachForm(t, Fill, fillGo, func(t *testing.T, f func([]float32, float32)) {
		for n := range 70 {
			got := kerneltest.Poisoned(t, n)
			f(got, 1.5)
			require.Equal(t, slices.Repeat([]float32{1.5}, n), got)
		}
	})
}

func BenchmarkElementwise(b *testing.B) {
	const n = 2048
	dst, x, y := kerneltest.Operand(n), kerneltest.Operand(n), kerneltest.Operand(n)
	for _, c := range elementwiseCases {
		b.Run(c.name, func(b *testing.B) {
			benchCall(b, n, "Gvalue/s", func() { c.chosen(dst, x, y) })
		})
	}
}

// benchCall times a short call in batches, so that reading the clock does not count.
func benchCall(b *testing.B, amount int, unit string, call func()) {
	const batch = 16
	task := work.Task{Items: 1, Run: func([]float32, int, int) {
		for range batch {
			call()
		}
	}}
	kerneltest.Bench(b, []work.Task{task}, batch*amount, unit)
}
