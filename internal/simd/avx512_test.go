package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/kerneltest"
)

// longestTail covers every mix of unrolled, single and partial vectors, after two turns of the longest loop.
const longestTail = 3 * 4 * 16

func guarded(t *testing.T, values []float32) []float32 {
	return append(kerneltest.Poisoned(t, len(values))[:0], values...)
}

// spiked returns guarded random values, one in eight of which is special. Its NaNs differ, so that they show the
// order of an instruction's operands.
func spiked(t *testing.T, rng *rand.Rand, n int) []float32 {
	values := kerneltest.Random(t, rng, n)
	for range n / 8 {
		special := []uint32{0, 1 + rng.Uint32N(1<<23), 0x7f800000, 0x7f800001 + rng.Uint32N(1<<23-1), rng.Uint32()}
		values[rng.IntN(n)] = math.Float32frombits(special[rng.IntN(len(special))] | rng.Uint32N(2)<<31)
	}
	return values
}

// A sliceCase is a routine over slices of one length, any of which it may write.
type sliceCase struct {
	slices int
	run    func(s [][]float32)
}

func sliceCases() map[string]sliceCase {
	cases := map[string]sliceCase{
		"Fill":          {1, func(s [][]float32) { Fill(s[0], -1.5) }},
		"AdamW":         {4, func(s [][]float32) { AdamW(s[0], s[1], s[2], s[3], &testStep) }},
		"Normalize":     {5, func(s [][]float32) { Normalize(s[0], s[1], &Affine{s[2], s[3], s[4]}) }},
		"NormalizeGrad": {7, func(s [][]float32) { NormalizeGrad(s[0], s[1], s[2], s[3], &Affine{s[4], s[5], s[6]}) }},
	}
	for _, c := range elementwiseCases {
		cases[c.name] = sliceCase{3, func(s [][]float32) { c.chosen(s[0], s[1], s[2]) }}
	}
	return cases
}

func TestAVX512SliceRoutinesHaveTheBitsOfAVX2AtEveryLength(t *testing.T) {
	kerneltest.NeedAVX512(t)
	for name, c := range sliceCases() {
		t.Run(name, func(t *testing.T) {
			for n := range longestTail {
				kerneltest.RequireAsUnderAVX2(t, fmt.Sprint("length ", n), func() []float32 {
					rng, operands := rand.New(rand.NewPCG(1, uint64(n))), make([][]float32, c.slices)
					for i := range operands {
						operands[i] = spiked(t, rng, n)
					}
					c.run(operands)
					return slices.Concat(operands...)
				})
			}
		})
	}
}

func TestAVX512ElementwiseHasTheBitsOfAVX2AtHardInputs(t *testing.T) {
	kerneltest.NeedAVX512(t)
	a, b := hardInputs()
	for _, c := range elementwiseCases {
		t.Run(c.name, func(t *testing.T) {
			kerneltest.RequireAsUnderAVX2(t, "in place", func() []float32 {
				dst := slices.Clone(a)
				c.chosen(dst, dst, b)
				return dst
			})
		})
	}
}

// guardedDoubles returns n float64 values between two guards, and the three together as float32 values.
func guardedDoubles(n int, value func() float64) (values []float64, all []float32) {
	const guard = 9
	whole := make([]float64, n+2*guard)
	for i := range whole {
		whole[i] = value()
	}
	return whole[guard : guard+n : guard+n], memory.As[float32](whole)
}

func TestAVX512WideFunctionsHaveTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	special := []float64{1, 2, 1, 2, 0, -0.5, 0x1p-100, 0x1p-101, 0x1p100, 0x1p101, math.Inf(1), math.NaN()}
	for name, f := range map[string]func(dst, a []float64){"Log64": Log64, "LogGamma": LogGamma, "Digamma": Digamma} {
		t.Run(name, func(t *testing.T) {
			for n := range 100 {
				kerneltest.RequireAsUnderAVX2(t, fmt.Sprint("length ", n), func() []float32 {
					rng := rand.New(rand.NewPCG(2, uint64(n)))
					dst, all := guardedDoubles(n, rng.Float64)
					a, _ := guardedDoubles(n, func() float64 {
						if rng.IntN(12) == 0 {
							return special[rng.IntN(len(special))]
						}
						return math.Exp(4 * rng.NormFloat64())
					})
					f(dst, a)
					return all
				})
			}
		})
	}
}

func TestAVX512MomentsHaveTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	for n := range 50 {
		kerneltest.RequireAsUnderAVX2(t, fmt.Sprint("length ", n), func() []float32 {
			rng := rand.New(rand.NewPCG(3, uint64(n)))
			sum, allSum := guardedDoubles(n, rng.Float64)
			dot, allDot := guardedDoubles(n, rng.Float64)
			center, _ := guardedDoubles(n, rng.Float64)
			Moments(sum, dot, spiked(t, rng, n), spiked(t, rng, n), center)
			return slices.Concat(allSum, allDot)
		})
	}
}

func TestAVX512BlendHasTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	rng := rand.New(rand.NewPCG(4, 5))
	for n := 0; n < 130; n += BlendStep {
		src, weights := spiked(t, rng, n+50), (*[8]float32)(kerneltest.Random(t, rng, 8))
		kerneltest.RequireAsUnderAVX2(t, fmt.Sprint("length ", n), func() []float32 {
			dst := kerneltest.Poisoned(t, n)
			Blend(dst, src, &[8]int{50, 0, 7, 7, 31, 2, 49, 16}, weights)
			return dst
		})
	}
}

func TestAVX512HadamardHasTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	rng := rand.New(rand.NewPCG(6, 7))
	for n := 0; n < 500; n += 32 {
		values := spiked(t, rng, n)
		kerneltest.RequireAsUnderAVX2(t, fmt.Sprint("length ", n), func() []float32 {
			dst := guarded(t, values)
			Hadamard(dst)
			return dst
		})
	}
}

func TestAVX512InConeHasTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	const cos = 0.375
	rng, axis := rand.New(rand.NewPCG(8, 9)), [3]float32{0.6, -0.48, 0.64}
	for trial := range 3 * 3 * ConeWord {
		words := 1 + trial%3
		n := words * ConeWord
		values, vertices := kerneltest.Random(t, rng, n), kerneltest.Random(t, rng, 3*n)
		values[(trial+1)%n], values[trial/3%n] = 0.5, 2 // on the floor, and the largest, in every place in turn
		// Every other vertex lies on the cone, so that its bit depends on the rounding.
		for i := trial % 2; i < n; i += 2 {
			vertices[2*n+i] = (cos - vertices[i]*axis[0] - vertices[n+i]*axis[1]) / axis[2]
		}
		kerneltest.RequireAsUnderAVX2(t, fmt.Sprint("trial ", trial), func() []float32 {
			dst := slices.Repeat([]uint64{0xdeadbeefdeadbeef}, words+2)
			InCone(dst[1:1+words], values, vertices, &axis, cos, 0.25, float32(trial%4)/4)
			return append(memory.As[float32](dst), float32(StrongestInCone(values, vertices, &axis, cos, 0.25, float32(trial%4)/4)))
		})
	}
}

// runByPanels is Run for any number of columns.
func (p Product) runByPanels() {
	if p.Cols > ProductCols() {
		second := p
		second.C, second.B, second.Cols = p.C[PanelWidth+p.CGap:], p.B[p.BStride:], p.Cols-PanelWidth
		if p.Bias != nil {
			second.Bias = p.Bias[PanelWidth:]
		}
		if p.Activation != nil {
			second.Activation = p.Activation[PanelWidth+p.CGap:]
		}
		second.Run()
		p.Cols = PanelWidth
	}
	p.Run()
}

// pairedProduct returns a product of one or two panels, with a gap in B and in C between them.
func pairedProduct(t *testing.T, rng *rand.Rand, rows, depth, cols int) Product {
	gap := 0
	if cols > PanelWidth {
		gap = rng.IntN(4)
	}
	p := randomProduct(t, rng, rows, depth, cols+gap)
	p.Cols, p.CGap, p.BStride = cols, gap, rng.IntN(2*len(p.B))
	p.B = kerneltest.Random(t, rng, (Panels(cols)-1)*p.BStride+len(p.B))
	if p.Bias != nil {
		p.Bias = guarded(t, p.Bias[:cols])
	}
	p.Ahead = p.A[:rng.IntN(2)*len(p.A)]
	return p
}

func TestAVX512ProductHasTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	rng := rand.New(rand.NewPCG(10, 11))
	for rows := 1; rows < 30; rows++ {
		for _, depth := range []int{0, 1, 3, 4, 5, 8, 19} {
			for _, cols := range []int{1 + rng.IntN(15), 16, 17 + rng.IntN(15), 32} {
				p := pairedProduct(t, rng, rows, depth, cols)
				// Where two NaNs meet in the Go code that AVX2 has for a narrow panel, the compiler picks between them.
				if cols%PanelWidth == 0 && rng.IntN(3) == 0 {
					p.A, p.B, p.C = spiked(t, rng, len(p.A)), spiked(t, rng, len(p.B)), spiked(t, rng, len(p.C))
					copy(p.Activation, spiked(t, rng, len(p.C)))
				}
				kerneltest.RequireAsUnderAVX2(t, fmt.Sprint(rows, "x", depth, "x", cols), func() []float32 {
					p := p
					p.C = guarded(t, p.C)
					p.runByPanels()
					return p.C
				})
			}
		}
	}
}

func TestAVX512ProductChecksTheBoundsOfItsSecondPanel(t *testing.T) {
	kerneltest.NeedAVX512(t)
	exact := Product{
		C: make([]float32, 22), CRows: Strided(1, 0), CGap: 3, Bias: make([]float32, 19), Cols: 19,
		A: make([]float32, 2), ARows: Strided(1, 0), Depth: PackedSteps(Strided(2, 1)), B: make([]float32, 65), BStride: 33,
	}
	require.NotPanics(t, exact.Run)
	for name, spoil := range map[string]func(p *Product){
		"short C":          func(p *Product) { p.C = p.C[:21] },
		"short B":          func(p *Product) { p.B = p.B[:64] },
		"short bias":       func(p *Product) { p.Bias = p.Bias[:18] },
		"short activation": func(p *Product) { p.Activation = make([]float32, 21) },
		"negative gap":     func(p *Product) { p.CGap = -1 },
		"negative stride":  func(p *Product) { p.BStride = -1 },
		"third panel":      func(p *Product) { p.C, p.Bias, p.Cols = make([]float32, 99), nil, 33 },
	} {
		p := exact
		spoil(&p)
		require.Panics(t, p.Run, name)
	}
}
