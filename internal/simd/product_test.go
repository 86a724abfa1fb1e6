package simd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

// randomProduct returns a product with scattered tables, and rows of C in random order with gaps between them.
func randomProduct(t *testing.T, rng *rand.Rand, rows, depth, cols int) Product {
	const reach = 50
	scattered := func(n int) Offsets {
		positions := make([]int, n)
		for i := range positions {
			positions[i] = rng.IntN(reach)
		}
		return NewOffsets(positions)
	}
	cRows := rng.Perm(rows)
	for i := range cRows {
		cRows[i] *= cols + 1
	}
	p := Product{
		C: kerneltest.Random(t, rng, rows*(cols+1)-1), CRows: NewOffsets(cRows),
		A: kerneltest.Random(t, rng, 2*reach), ARows: scattered(rows), Depth: NewSteps(scattered(depth), scattered(depth)),
		B: kerneltest.Random(t, rng, reach+PanelWidth), Cols: cols, Accumulate: rng.IntN(2) == 0,
	}
	if extra := rng.IntN(8) - 2; extra > 0 {
		p.Repeat = Repeat{Extra: extra, A: rng.IntN(reach), C: len(p.C) + rng.IntN(3)}
		p.A, p.C = kerneltest.Random(t, rng, len(p.A)+extra*p.Repeat.A), kerneltest.Random(t, rng, len(p.C)+extra*p.Repeat.C)
	}
	if rng.IntN(2) == 0 {
		p.Bias = kerneltest.Random(t, rng, cols)
	}
	if p.ReLU = rng.IntN(4) == 0; rng.IntN(4) == 0 {
		p.Activation = kerneltest.Random(t, rng, len(p.C))
	}
	return p
}

// spelledOut returns the product with its repeats in its tables.
func (p Product) spelledOut() Product {
	var aRows, cRows []int
	for set := range p.Repeat.Extra + 1 {
		for i := range p.ARows.Len() {
			aRows, cRows = append(aRows, p.ARows.At(i)+set*p.Repeat.A), append(cRows, p.CRows.At(i)+set*p.Repeat.C)
		}
	}
	p.ARows, p.CRows, p.Repeat = NewOffsets(aRows), NewOffsets(cRows), Repeat{}
	return p
}

func (p Product) reference() []float64 {
	want := make([]float64, len(p.C))
	for i, v := range p.C {
		want[i] = float64(v)
	}
	for i, start := range p.ARows.at {
		for j := range p.Cols {
			c := &want[int(p.CRows.at[i])+j]
			if !p.Accumulate {
				*c = 0
			}
			if p.Bias != nil {
				*c += float64(p.Bias[j])
			}
			for _, step := range p.Depth.at {
				*c += float64(p.A[start+step[0]]) * float64(p.B[int(step[1])+j])
			}
			if p.ReLU && *c < 0 || p.Activation != nil && p.Activation[int(p.CRows.at[i])+j] <= 0 {
				*c = 0
			}
		}
	}
	return want
}

func TestProductMatchesFloat64(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for rows := 1; rows < 30; rows++ {
		for _, depth := range []int{0, 1, 3, 4, 5, 8, 19} {
			for _, cols := range []int{1 + rng.IntN(PanelWidth-1), PanelWidth} {
				name := fmt.Sprint(rows, "x", depth, "x", cols)
				p := randomProduct(t, rng, rows, depth, cols)
				plain := p.spelledOut()
				want, before := plain.reference(), slices.Clone(p.C)
				if cols == PanelWidth && !p.ReLU && p.Activation == nil {
					twin := slices.Clone(before)
					productGo(twin, plain.CRows.at, p.A, plain.ARows.at, p.Depth.at, p.B, p.Bias, p.Accumulate)
					kerneltest.RequireClose(t, want, twin, 2e-6, name+" twin")
				}
				p.Run()
				kerneltest.RequireClose(t, want, p.C, 2e-6, name)

				single := plain
				single.C = before
				for i := range plain.ARows.Len() {
					single.ARows, single.CRows = plain.ARows.Slice(i, i+1), plain.CRows.Slice(i, i+1)
					single.Run()
				}
				kerneltest.RequireSameBits(t, p.C, single.C, name+" row by row")
			}
		}
	}
}

func TestProductChecksItsBounds(t *testing.T) {
	exact := func() Product {
		return Product{
			C: make([]float32, 32), CRows: NewOffsets([]int{16, 0}), Bias: make([]float32, 16), Cols: 16,
			A: make([]float32, 6), ARows: Strided(2, 3), B: make([]float32, 48),
			Depth:      NewSteps(NewOffsets([]int{1, 2, 0}), NewOffsets([]int{32, 0, 16})),
			Activation: make([]float32, 32),
		}
	}
	p := exact()
	require.NotPanics(t, p.Run)
	for _, operand := range []*[]float32{&p.C, &p.A, &p.B, &p.Bias, &p.Activation} {
		p = exact()
		*operand = (*operand)[:len(*operand)-1]
		require.Panics(t, p.Run)
	}
	for _, r := range []Repeat{{Extra: 1, A: 1}, {Extra: 1, C: 1}, {Extra: 1, A: -1}, {Extra: -1}} {
		p = exact()
		p.Repeat = r
		require.Panics(t, p.Run, "%+v", r)
	}
	p = exact()
	p.Cols, p.Bias = 0, nil
	require.Panics(t, p.Run)
	require.Panics(t, func() { NewOffsets([]int{-1}) })
}

func TestPackingPadsWithZeros(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, depth := range []int{1, 8, 13} {
		for _, cols := range []int{1, 9, 16, 35, 48} {
			matrix, transposed := kerneltest.Random(t, rng, depth*(cols+1)), kerneltest.Poisoned(t, cols*(depth+2))
			want := make([]float32, Panels(cols)*depth*PanelWidth)
			for k := range depth {
				for j := range cols {
					v := matrix[k*(cols+1)+j]
					transposed[j*(depth+2)+k], want[(j/PanelWidth*depth+k)*PanelWidth+j%PanelWidth] = v, v
				}
			}
			packed, fromTransposed := kerneltest.Poisoned(t, len(want)), kerneltest.Poisoned(t, len(want))
			Pack(packed, matrix, depth, cols, cols+1)
			PackTransposed(fromTransposed, transposed, depth, cols, depth+2)
			require.Equal(t, want, packed)
			require.Equal(t, want, fromTransposed)
		}
	}
}

// BenchmarkProduct keeps its operands in the first cache, so it shows the most that gemm and conv can reach.
func BenchmarkProduct(b *testing.B) {
	const rows, depth = 24, 128
	p := Product{
		C: kerneltest.Operand(rows * PanelWidth), CRows: Strided(rows, PanelWidth), Cols: PanelWidth,
		A: kerneltest.Operand(rows * depth), ARows: Strided(rows, depth), Depth: PackedSteps(Strided(depth, 1)),
		B: kerneltest.Operand(depth * PanelWidth),
	}
	benchCall(b, 2*rows*depth*PanelWidth, "GFLOP/s", p.Run)
}
