package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

// eachResidency runs a test with and without Resident. Its read returns a value's elements once they are on the host.
func eachResidency(t *testing.T, test func(t *testing.T, options []graph.Option, read func(G.Value) []float64)) {
	device := testDevice
	if device == nil {
		device = graph.NewCPU(1)
		defer device.Close()
	}
	for name, option := range map[string]graph.Option{"plain": nil, "resident": graph.Resident()} {
		t.Run(name, func(t *testing.T) {
			test(t, []graph.Option{graph.On(device), option}, func(v G.Value) []float64 {
				require.NoError(t, device.Fetch(v))
				return elements(v)
			})
		})
	}
}

func TestLetBetweenRuns(t *testing.T) {
	eachResidency(t, func(t *testing.T, options []graph.Option, read func(G.Value) []float64) {
		g := G.NewGraph()
		x, scale := G.NewVector(g, f32, G.WithShape(2), G.WithName("x")), G.NewScalar(g, f32, G.WithName("scale"))
		total := vector(0, 0)
		sum := graph.Input(g, "total", total)
		y := G.Must(G.HadamardProd(x, scale))
		assign(sum, mapped(graph.Add, sum, y))
		p := compile(t, g, append(options, graph.Keep(y))...)

		first, second := vector(1, 2), vector(30, 40)
		for i, batch := range []G.Value{first, second, first, vector(1, 2)} {
			require.NoError(t, G.Let(x, batch))
			require.NoError(t, G.Let(scale, float32(i+1)))
			require.NoError(t, p.RunAll())
			assert.Equal(t, []float64{elements(batch)[0] * float64(i+1), elements(batch)[1] * float64(i+1)}, read(y.Value()))
		}
		assert.Equal(t, []float64{68, 96}, read(total))
	})
}

func TestLetSwapsTwoStates(t *testing.T) {
	eachResidency(t, func(t *testing.T, options []graph.Option, read func(G.Value) []float64) {
		g, first, second, third := G.NewGraph(), vector(1, 2), vector(10, 20), vector(100, 200)
		x, y := graph.Input(g, "x", first), graph.Input(g, "y", second)
		doubled(x)
		bump(y)
		p := compile(t, g, options...)
		for _, values := range [][2]G.Value{{first, second}, {second, first}, {third, first}} {
			require.NoError(t, G.Let(x, values[0]))
			require.NoError(t, G.Let(y, values[1]))
			require.NoError(t, p.RunAll())
		}
		assert.Equal(t, [][]float64{{4, 4}, {22, 40}, {200, 400}}, [][]float64{read(first), read(second), read(third)})
	})
}

func TestAResultCanBeTheNextInput(t *testing.T) {
	eachResidency(t, func(t *testing.T, options []graph.Option, read func(G.Value) []float64) {
		x := input(G.NewGraph(), f64, counting(2, 2))
		y := G.Must(G.Mul(x, x))
		p := run(t, x.Graph(), options...)
		for range 2 {
			require.NoError(t, G.Let(x, y.Value()))
			require.NoError(t, p.RunAll())
		}
		require.NoError(t, p.RunAll()) // with no G.Let, the input stays
		squared := func(a ndarray) ndarray { return a.matMul(a) }
		assert.Equal(t, squared(squared(squared(counting(2, 2)))).data, read(y.Value()))
	})
}

func TestAResultCanBeAnotherProgramsInput(t *testing.T) {
	eachResidency(t, func(t *testing.T, options []graph.Option, read func(G.Value) []float64) {
		x, middle := graph.Input(G.NewGraph(), "x", vector(1, 2)), graph.Input(G.NewGraph(), "middle", vector(0, 0))
		y, z := mapped(graph.Neg, doubled(x)), G.Must(G.Square(middle))
		first, second := run(t, x.Graph(), options...), compile(t, z.Graph(), options...)
		require.NoError(t, G.Let(middle, y.Value()))
		require.NoError(t, second.RunAll())
		assert.Equal(t, []float64{4, 16}, read(z.Value()))
		require.NoError(t, first.RunAll())
		require.NoError(t, second.RunAll())
		assert.Equal(t, []float64{16, 64}, read(z.Value()))
	})
}

func TestMovingASliceIsRefused(t *testing.T) {
	x := input(G.NewGraph(), f32, counting(3, 2))
	row := G.Must(G.Slice(x, G.S(0)))
	p := run(t, x.Graph())
	require.NoError(t, G.UnsafeLet(row, G.S(2)))
	assert.ErrorContains(t, p.RunAll(), "has changed: compile again")
	assert.Equal(t, []float64{4, 5}, evaluate(t, row))
}
