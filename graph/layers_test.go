package graph_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/philox"
)

// plainMaxPool pads by pad[0] and pad[1] before the image, and by pad[2] and pad[3] after it.
func plainMaxPool(a ndarray, taps, stride [2]int, pad [4]int) ndarray {
	shape := slices.Clone(a.shape)
	for axis := range 2 {
		shape[2+axis] = (a.shape[2+axis]+pad[axis]+pad[2+axis]-taps[axis])/stride[axis] + 1
	}
	return generate(shape, func(at []int) float64 {
		most := math.Inf(-1)
		for i := range a.shape[2] {
			for j := range a.shape[3] {
				down, across := i+pad[0]-at[2]*stride[0], j+pad[1]-at[3]*stride[1]
				if 0 <= down && down < taps[0] && 0 <= across && across < taps[1] {
					most = max(most, a.at(at[0], at[1], i, j))
				}
			}
		}
		return most
	})
}

func TestMaxPool(t *testing.T) {
	for _, c := range []struct {
		shape        []int
		taps, stride [2]int
		given        []int
		pad          [4]int
	}{
		{[]int{2, 3, 4, 6}, [2]int{2, 2}, [2]int{2, 2}, []int{0, 0}, [4]int{}},
		{[]int{1, 2, 7, 5}, [2]int{3, 2}, [2]int{2, 1}, []int{1, 0}, [4]int{1, 0, 1, 0}}, // windows overlap
		{[]int{2, 1, 5, 8}, [2]int{1, 2}, [2]int{2, 3}, []int{0, 1}, [4]int{0, 1, 0, 1}}, // and leave gaps
		{[]int{1, 2, 4, 5}, [2]int{3, 3}, [2]int{1, 2}, []int{0, 2, 1, 0}, [4]int{2, 0, 0, 1}},
	} {
		pool := oneInput("MaxPool2D", c.shape, func(x *G.Node) (*G.Node, error) { return G.MaxPool2D(x, c.taps[:], c.given, c.stride[:]) },
			func(a ndarray) ndarray { return plainMaxPool(a, c.taps, c.stride, c.pad) })
		t.Run(fmt.Sprint(c), func(t *testing.T) { pool.check(t) })
	}
}

func TestMaxPoolOfTiesNaNAndPadding(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	x := input(G.NewGraph(), f32, ndarray{[]int{1, 1, 1, 6}, []float64{3, 3, -inf, -inf, nan, 5}})
	y := G.Must(G.MaxPool1D(x, 2, 2, 2))
	differentiate(t, y, x)
	p := run(t, x.Graph(), graph.Keep(y))
	requireClose(t, []float64{-math.MaxFloat32, 3, -inf, nan, -math.MaxFloat32}, elements(y.Value()), 0)
	assert.Equal(t, []float64{1, 0, 1, 0, 1, 0}, gradientOf(t, x))
	pools := slices.DeleteFunc(p.Explain().Steps, func(s graph.StepInfo) bool { return s.Kernel != "maxPool" })
	assert.Len(t, pools, 1, "the gradient shares the forward launch")
}

func TestDropout(t *testing.T) {
	for _, dtype := range floats {
		a := counting(51, 49) // it holds zeros, which tell nothing of the mask
		x := input(G.NewGraph(), dtype, a)
		y := G.Must(G.Dropout(x, 0.2))
		differentiate(t, y, x)
		p := compile(t, x.Graph(), graph.Keep(y))
		maskIn := func(training bool) []float64 {
			require.NoError(t, graph.SetTraining(x.Graph(), training))
			require.NoError(t, p.RunAll())
			mask := gradientOf(t, x)
			assert.Equal(t, a.zip(times, ndarray{a.shape, mask}).data, elements(y.Value()))
			return mask
		}
		first := maskIn(true)
		assert.Equal(t, []float64{0, 1.25}, slices.Compact(slices.Sorted(slices.Values(first))))
		assert.InDelta(t, 1, ndarray{a.shape, first}.fold(plus, 0, 1).data[0]/float64(len(first)), 0.03) // three standard errors
		assert.Equal(t, slices.Repeat([]float64{1}, len(first)), maskIn(false))
		assert.NotEqual(t, first, maskIn(true))
	}
}

func TestDropoutMasksArePhiloxs(t *testing.T) {
	const seed, size = 7<<32 | 5, 1031
	x := graph.Input(G.NewGraph(), "x", vector(slices.Repeat([]float64{1}, size)...))
	y := G.Must(G.Dropout(x, 0.75))
	p := compile(t, x.Graph(), graph.Seed(seed))
	require.NoError(t, p.Run(t.Context(), 2))
	require.NoError(t, graph.SetTraining(x.Graph(), false))
	require.NoError(t, p.RunAll()) // it draws nothing
	require.NoError(t, graph.SetTraining(x.Graph(), true))
	require.NoError(t, p.RunAll())
	want := generate([]int{size}, func(i []int) float64 {
		return 4 * truth(philox.Float32(philox.Block(seed, [4]uint32{uint32(i[0] / 4), uint32(y.ID()), 2})[i[0]%4]) >= 0.75)
	})
	assert.Equal(t, want.data, elements(y.Value()))
}

func TestDropoutAtTheEndsOfItsRange(t *testing.T) {
	dropped := func(probability float64) *G.Node {
		return G.Must(G.Dropout(graph.Input(G.NewGraph(), "x", vector(1, 2, 3)), probability))
	}
	assert.Equal(t, []float64{1, 2, 3}, evaluate(t, dropped(0)))
	assert.Equal(t, []float64{0, 0, 0}, evaluate(t, dropped(1)))
	assert.ErrorContains(t, errorOf(graph.Compile(dropped(1.5).Graph())), "its probability is 1.5")
}

// perChannel returns the shape of a BatchNorm's statistics that broadcasts to its input, and the axes that they span.
func perChannel(shape []int) (reduced, axes []int) {
	reduced, axes = slices.Repeat([]int{1}, len(shape)), []int{0, 2, 3}[:len(shape)-1]
	reduced[1] = shape[1]
	return reduced, axes
}

func TestBatchNorm(t *testing.T) {
	for _, shape := range [][]int{{5, 3}, {4, 1}, {2, 3, 2, 5}, {1, 2, 3, 3}} {
		reduced, axes := perChannel(shape)
		mean, variance := random(4, -1, 1, reduced...), random(5, 0.5, 2, reduced...)
		for _, training := range []bool{true, false} {
			c := builtinCase{
				name: fmt.Sprint("training=", training), shapes: [][]int{shape, shape, shape},
				build: func(in []*G.Node) (*G.Node, error) {
					y, _, _, op, err := G.BatchNorm(in[0], in[1], in[2], 0.9, 1e-3)
					require.NoError(t, err)
					stored := func(a ndarray) *tensor.Dense { return valueOf(y.Dtype(), a.reshape(shape[1])).(*tensor.Dense) }
					require.NoError(t, op.SetStats(stored(mean), stored(variance)))
					return y, graph.SetTraining(y.Graph(), training)
				},
				want: func(in []ndarray) ndarray {
					y := standardized(in[0], 1e-3, axes...)
					if !training {
						y = in[0].zip(minus, mean).zip(func(x, v float64) float64 { return x / math.Sqrt(v+1e-3) }, variance)
					}
					return y.zip(times, in[1]).zip(plus, in[2])
				},
			}
			t.Run(c.String(), func(t *testing.T) { c.check(t) })
		}
	}
}

func TestBatchNormKeepsRunningStatistics(t *testing.T) {
	const momentum, samples = 0.25, 2 * 2 * 5
	g, shape := G.NewGraph(), []int{2, 3, 2, 5}
	a, ones := random(1, -1, 3, shape...), generate(shape, func([]int) float64 { return 1 })
	y, _, _, op, err := G.BatchNorm(input(g, f64, a), input(g, f64, ones), input(g, f64, ones), momentum, 1e-3)
	require.NoError(t, err)
	p := compile(t, g)
	assert.Len(t, p.State(), 2)

	const left = (1 - momentum) * (1 - momentum) * (1 - momentum) // of the first mean, 0, and variance, 1
	centred := a.zip(minus, meanAlong(a, 0, 2, 3))
	mean := meanAlong(a, 0, 2, 3).each(func(m float64) float64 { return (1 - left) * m })
	variance := meanAlong(centred.zip(times, centred), 0, 2, 3).each(func(v float64) float64 { return left + (1-left)*v*samples/(samples-1) })
	require.NoError(t, p.Run(t.Context(), 2))
	for _, training := range []bool{false, true, false} {
		require.NoError(t, graph.SetTraining(g, training))
		require.NoError(t, p.RunAll())
	}
	gotMean, gotVariance := op.Stats()
	requireClose(t, mean.data, elements(gotMean), 1e-12)
	requireClose(t, variance.data, elements(gotVariance), 1e-12)
	want := a.zip(minus, mean).zip(func(x, v float64) float64 { return x/math.Sqrt(v+1e-3) + 1 }, variance)
	requireClose(t, want.data, elements(y.Value()), 1e-12)
}

func TestAGradientThroughIopIsRefused(t *testing.T) {
	x := graph.Input(G.NewGraph(), "x", vector(1, 2))
	G.Must(G.ApplyOp(G.Iop{}, x))
	assert.ErrorContains(t, errorOf(graph.Compile(x.Graph(), graph.AllowFallback())), "give each gradient an op of its own")
}

func TestAnOrdinaryNetworkLearnsFromBatchesGivenWithLet(t *testing.T) {
	const batch = 16
	g := G.NewGraph()
	x, want := G.NewTensor(g, f32, 4, G.WithShape(batch, 1, 4, 4), G.WithName("x")), G.NewMatrix(g, f32, G.WithShape(batch, 1), G.WithName("want"))
	weights := G.Nodes{input(g, f32, random(1, -0.5, 0.5, 4, 1, 3, 3)), input(g, f32, random(2, 0.9, 1.1, 1, 4, 1, 1)),
		input(g, f32, random(3, -0.1, 0.1, 1, 4, 1, 1)), input(g, f32, random(4, -0.1, 0.1, 16, 1))}
	ones, twos := []int{1, 1}, []int{2, 2}
	h, _, _, _, err := G.BatchNorm(G.Must(G.Conv2d(x, weights[0], []int{3, 3}, ones, ones, ones)), weights[1], weights[2], 0.1, 1e-5)
	require.NoError(t, err)
	h = G.Must(G.Dropout(G.Must(G.MaxPool2D(G.Must(G.Rectify(h)), twos, []int{0, 0}, twos)), 0.1))
	cost := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(G.Must(G.Mul(G.Must(G.Reshape(h, []int{batch, 16})), weights[3])), want))))))
	_, err = graph.Grad(cost, weights...)
	require.NoError(t, err)

	// The label is the sign of an image's brightness, so a constant guess costs 1.
	p, solver := compile(t, g), G.NewAdamSolver(G.WithLearnRate(0.02))
	costOf := func(seed uint64) float64 {
		labels := generate([]int{batch, 1, 1, 1}, func(i []int) float64 { return float64(i[0]%2*2 - 1) })
		require.NoError(t, G.Let(x, valueOf(f32, random(seed, -1, 1, batch, 1, 4, 4).zip(plus, labels))))
		require.NoError(t, G.Let(want, valueOf(f32, labels.reshape(batch, 1))))
		require.NoError(t, p.RunAll())
		return elements(cost.Value())[0]
	}
	for step := range uint64(150) {
		costOf(step)
		require.NoError(t, solver.Step(G.NodesToValueGrads(weights)))
	}
	require.NoError(t, graph.SetTraining(g, false))
	assert.Less(t, costOf(1000), 0.1)
	assert.Equal(t, costOf(1000), costOf(1000))
	assert.Zero(t, testing.AllocsPerRun(5, func() { err = p.RunAll() }))
	assert.NoError(t, err)
}
