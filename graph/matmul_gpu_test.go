//go:build gpu

package graph_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
	"github.com/clew/clew/internal/gpu/tile"
	"github.com/clew/clew/internal/simd/kerneltest"
)

type tileCase struct {
	m, n, k, offset int
	bias, large     bool
	staged          bool
	transA, transB  bool
}

// tileCases has each tile with odd sizes, with sizes that allow wide loads, and with a depth that is cut among
// warps and among blocks.
func tileCases() (all []tileCase) {
	for _, c := range []tileCase{
		{m: 1, n: 1, k: 1, bias: true},
		{m: 131, n: 5, k: 37, bias: true}, {m: 132, n: 16, k: 44}, {m: 3, n: 6, k: 1157, bias: true},
		{m: 67, n: 71, k: 35}, {m: 68, n: 20, k: 36, bias: true}, {m: 8, n: 20, k: 36, offset: 1, bias: true}, {m: 12, n: 24, k: 260},
		{m: 129, n: 131, k: 11, bias: true, large: true}, {m: 132, n: 136, k: 36, large: true}, {m: 66, n: 68, k: 261, bias: true, large: true},
		{m: 5, n: 18, k: 2101, bias: true}, {m: 20, n: 36, k: 2100, bias: true, large: true},
		{m: 128, n: 128, k: 48, staged: true}, {m: 252, n: 100, k: 52, bias: true, staged: true},
		{m: 113, n: 227, k: 84, bias: true, staged: true}, {m: 100, n: 124, k: 1028, bias: true, staged: true},
		{m: 128, n: 100, k: 48, offset: 1, staged: true},
	} {
		for layout := range 4 {
			c.transA, c.transB = layout&1 != 0, layout&2 != 0
			all = append(all, c)
		}
	}
	return all
}

// run runs a subtest in which a product takes the case's tile.
func (c tileCase) run(t *testing.T, test func(t *testing.T)) {
	if c.large {
		defer func(was int) { tile.LargeTileWarps = was }(tile.LargeTileWarps)
		tile.LargeTileWarps = 0
	}
	if c.staged {
		defer func(was int) { tile.StagedBlocks = was }(tile.StagedBlocks)
		tile.StagedBlocks = 0
		_, suits := tile.StagedSplit(c.m, c.n, c.k)
		require.True(t, suits, "%+v", c)
	}
	t.Run(fmt.Sprintf("%+v", c), test)
}

func (c tileCase) of(dtype tensor.Dtype, values func(seed uint64, lo, hi float64, shape ...int) ndarray) recipe {
	return func(g *G.ExprGraph) *G.Node {
		matrix := func(seed uint64, rows, cols int, transposed bool) *G.Node {
			if transposed {
				return transpose(inputAt(g, dtype, values(seed, -8, 8, cols, rows), c.offset), 1, 0)
			}
			return inputAt(g, dtype, values(seed, -8, 8, rows, cols), c.offset)
		}
		in := []*G.Node{matrix(1, c.m, c.k, c.transA), matrix(2, c.k, c.n, c.transB)}
		if c.bias {
			in = append(in, inputAt(g, dtype, values(3, -8, 8, c.n), c.offset))
		}
		return apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.MatMul(in[0], in[1], in[2:]...) }, in...)
	}
}

func TestGPUMatMulOfWholeNumbersIsExact(t *testing.T) {
	for _, c := range tileCases() {
		c.run(t, func(t *testing.T) {
			want := c.of(f64, wholeNumbers).onCPU(t)
			requireClose(t, want, c.of(f64, wholeNumbers).on(t, gputest.Device(t)), 0)
			requireClose(t, want, c.of(f32, wholeNumbers).on(t, gputest.Device(t)), 0)
			requireClose(t, want, c.of(f32, wholeNumbers).on(t, gputest.TF32Device(t)), 0)
		})
	}
}

func TestGPUMatMulPrecision(t *testing.T) {
	for _, c := range []tileCase{{m: 40, n: 7, k: 70}, {m: 33, n: 35, k: 300, transB: true}, {m: 130, n: 130, k: 9, transA: true}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			want := c.of(f64, random).onCPU(t)
			relativeError := func(device graph.Device) float64 {
				var wrong, size float64
				for i, got := range c.of(f32, random).on(t, device) {
					wrong, size = math.Hypot(wrong, got-want[i]), math.Hypot(size, want[i])
				}
				return wrong / size
			}
			assert.Less(t, relativeError(gputest.Device(t)), 5e-7)
			// Rounding both operands to the nearest of 11 bits gives 2.6e-4, and cutting them off three times that.
			assert.InDelta(t, 2.6e-4, relativeError(gputest.TF32Device(t)), 1e-4)
		})
	}
}

// tf32Deviation compares a product on a device with the CPU's, in float64, of rounded operands. The bias is not rounded.
func (c tileCase) tf32Deviation(t *testing.T, device graph.Device) float64 {
	rounded := func(seed uint64, lo, hi float64, shape ...int) ndarray {
		if len(shape) == 1 {
			return random(seed, lo, hi, shape...)
		}
		return random(seed, lo, hi, shape...).each(gputest.RoundToTF32)
	}
	return gputest.Deviation(c.of(f64, rounded).onCPU(t), c.of(f32, random).on(t, device))
}

func TestGPUMatMulRoundsItsOperandsToTF32(t *testing.T) {
	for _, c := range tileCases() {
		c.run(t, func(t *testing.T) { assert.Less(t, c.tf32Deviation(t, gputest.TF32Device(t)), gputest.TF32Tolerance) })
	}
	c := tileCase{m: 67, n: 71, k: 35}
	assert.Greater(t, c.tf32Deviation(t, gputest.WrongTF32Device(t)), 20*gputest.TF32Tolerance, "a wrong kernel")
	assert.Greater(t, c.tf32Deviation(t, gputest.Device(t)), 20*gputest.TF32Tolerance, "a kernel that does not round")
}

// BenchmarkGPUMatMul times the products of dense layers at large batches in TF32, direct and staged. That shows where
// tile.StagedBlocks belongs on a card.
func BenchmarkGPUMatMul(b *testing.B) {
	defer func(was int) { tile.StagedBlocks = was }(tile.StagedBlocks)
	cases, runs := []tileCase{
		{m: 8192, n: 128, k: 1024, transB: true}, {m: 8192, n: 1024, k: 128}, {m: 128, n: 1024, k: 8192, transA: true},
		{m: 1024, n: 256, k: 4096, transB: true}, {m: 4096, n: 4096, k: 4096, transB: true},
	}, 20
	if testing.Short() {
		cases, runs = []tileCase{{m: 128, n: 128, k: 48, transB: true}}, 1
	}
	for _, c := range cases {
		for _, way := range []struct {
			name   string
			blocks int
		}{{"direct", math.MaxInt}, {"staged", 0}} {
			b.Run(fmt.Sprintf("%dx%dx%d/%s", c.m, c.n, c.k, way.name), func(b *testing.B) {
				tile.StagedBlocks = way.blocks
				g, device := G.NewGraph(), gputest.TF32Device(b)
				// A run would compare an input with its copy, but leaves a state where it is.
				matrix := func(rows, cols int, transposed bool) *G.Node {
					values := tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(kerneltest.Operand(rows*cols)))
					if transposed {
						return transpose(reshape(state(g, values), cols, rows), 1, 0)
					}
					return state(g, values)
				}
				product := apply(func(b *graph.Builder, in []graph.Value) graph.Value { return b.MatMul(in[0], in[1]) },
					matrix(c.m, c.k, c.transA), matrix(c.k, c.n, c.transB))
				p, err := graph.Compile(g, graph.Only(product), graph.On(device), graph.Resident())
				require.NoError(b, err)
				defer p.Close()
				round := func() {
					require.NoError(b, p.Run(b.Context(), runs))
					require.NoError(b, device.FetchRows(product.Value(), 1))
				}
				round()
				for b.Loop() {
					round()
				}
				b.ReportMetric(2e-12*float64(c.m*c.n*c.k)*float64(runs*b.N)/b.Elapsed().Seconds(), "TFLOP/s")
			})
		}
	}
}
