package graph_test

import (
	"io"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// check compares a case's value and gradients with those of its plain formula.
func (c builtinCase) check(t *testing.T, options ...graph.Option) {
	for _, dtype := range floats {
		arrays, nodes := c.inputs(dtype)
		y, err := c.build(nodes)
		require.NoError(t, err)
		weights := random(9, 0.5, 1.5, y.Shape()...)
		wanted := []*G.Node{y}
		if !c.flat {
			gradients, err := G.Grad(G.Must(G.Sum(G.Must(G.HadamardProd(y, input(y.Graph(), dtype, weights))))), nodes...)
			require.NoError(t, err)
			// The gradients go first and alone, so that no earlier run has left anything in the ops.
			wanted = gradients
		}
		run(t, y.Graph(), append(options, graph.Only(wanted...))...)
		for i, n := range nodes {
			if !c.flat {
				requireClose(t, c.finiteDifferences(arrays, weights, i), gradientOf(t, n), 2e-5)
			}
		}
		run(t, y.Graph(), append(options, graph.Keep(y))...)
		requireClose(t, c.want(arrays).data, elements(y.Value()), toleranceOf(dtype))
	}
}

func dense(x, w, bias *G.Node) *G.Node {
	return G.Must(G.BroadcastAdd(G.Must(G.Mul(x, w)), bias, nil, []byte{0}))
}

func constantIn(like *G.Node, a ndarray) *G.Node { return input(like.Graph(), like.Dtype(), a) }

func stockMLP() builtinCase {
	labels := generate([]int{6, 3}, func(i []int) float64 { return truth(i[0]%3 == i[1]) })
	return builtinCase{
		name: "MLP", shapes: [][]int{{6, 4}, {4, 7}, {1, 7}, {7, 3}, {1, 3}},
		build: func(in []*G.Node) (*G.Node, error) {
			p := G.Must(G.SoftMax(dense(G.Must(G.Rectify(dense(in[0], in[1], in[2]))), in[3], in[4])))
			picked := G.Must(G.Sum(G.Must(G.HadamardProd(G.Must(G.Log(p)), constantIn(p, labels))), 1))
			return G.Neg(G.Must(G.Mean(picked)))
		},
		want: func(in []ndarray) ndarray {
			hidden := in[0].matMul(in[1]).zip(plus, in[2]).each(func(x float64) float64 { return max(x, 0) })
			p := softmaxAlong(hidden.matMul(in[3]).zip(plus, in[4]), 1)
			return meanAlong(p.zip(func(p, label float64) float64 { return -label * math.Log(p) }, labels).fold(plus, 1))
		},
	}
}

func stockLogisticRegression() builtinCase {
	labels := ndarray{[]int{5}, []float64{0, 1, 1, 0, 1}}
	return builtinCase{
		name: "LogisticRegression", shapes: [][]int{{5, 3}, {3}, {}},
		build: func(in []*G.Node) (*G.Node, error) {
			p := G.Must(G.Sigmoid(G.Must(G.Add(G.Must(G.Mul(in[0], in[1])), in[2]))))
			label, one := constantIn(p, labels), constantIn(p, ndarray{nil, []float64{1}})
			hit := G.Must(G.HadamardProd(label, G.Must(G.Log(p))))
			miss := G.Must(G.HadamardProd(G.Must(G.Sub(one, label)), G.Must(G.Log(G.Must(G.Sub(one, p))))))
			return G.Neg(G.Must(G.Mean(G.Must(G.Add(hit, miss)))))
		},
		want: func(in []ndarray) ndarray {
			p := in[0].matMul(in[1].reshape(3, 1)).reshape(5).zip(plus, in[2]).each(sigmoid)
			return meanAlong(p.zip(func(p, label float64) float64 { return -label*math.Log(p) - (1-label)*math.Log(1-p) }, labels))
		},
	}
}

// stockRecurrentCell is a gated cell over a sequence (steps, batch, features).
func stockRecurrentCell() builtinCase {
	const steps, batch, features, hidden = 4, 2, 3, 5
	return builtinCase{
		name: "RecurrentCell", shapes: [][]int{{steps, batch, features}, {batch, hidden}, {features + hidden, 2 * hidden}, {1, 2 * hidden}},
		build: func(in []*G.Node) (*G.Node, error) {
			h, outputs := in[1], G.Nodes{}
			for step := range steps {
				z := dense(G.Must(G.Concat(1, G.Must(G.Slice(in[0], G.S(step))), h)), in[2], in[3])
				gate := G.Must(G.Sigmoid(G.Must(G.Slice(z, nil, G.S(0, hidden)))))
				candidate := G.Must(G.Tanh(G.Must(G.Slice(z, nil, G.S(hidden, 2*hidden)))))
				h = G.Must(G.Add(h, G.Must(G.HadamardProd(gate, G.Must(G.Sub(candidate, h))))))
				outputs = append(outputs, h)
			}
			return G.Concat(0, outputs...)
		},
		want: func(in []ndarray) ndarray {
			h, outputs := in[1], []float64{}
			for step := range steps {
				z := in[0].slice(0, step, step+1, 1).reshape(batch, features).concat(1, h).matMul(in[2]).zip(plus, in[3])
				gate, candidate := z.slice(1, 0, hidden, 1).each(sigmoid), z.slice(1, hidden, 2*hidden, 1).each(math.Tanh)
				h = h.zip(plus, gate.zip(times, candidate.zip(minus, h)))
				outputs = append(outputs, h.data...)
			}
			return ndarray{[]int{steps * batch, hidden}, outputs}
		},
	}
}

// stockConv2d takes an image (N, C, H, W) and a filter (F, C, height, width).
func stockConv2d(image, filter, pad, stride, dilation []int) builtinCase {
	c := twoInputs("Conv2d", func(x, w *G.Node) (*G.Node, error) { return G.Conv2d(x, w, filter[2:], pad, stride, dilation) },
		func(x, w ndarray) ndarray {
			shape := []int{image[0], filter[0], 0, 0}
			for a := range 2 {
				shape[2+a] = (image[2+a]+2*pad[a]-dilation[a]*(filter[2+a]-1)-1)/stride[a] + 1
			}
			return generate(shape, func(o []int) float64 {
				return generate(filter[1:], func(k []int) float64 {
					row, col := o[2]*stride[0]+k[1]*dilation[0]-pad[0], o[3]*stride[1]+k[2]*dilation[1]-pad[1]
					if row < 0 || row >= image[2] || col < 0 || col >= image[3] {
						return 0
					}
					return x.at(o[0], k[0], row, col) * w.at(o[1], k[0], k[1], k[2])
				}).fold(plus).data[0]
			})
		})
	c.shapes = [][]int{image, filter}
	return c
}

// stockAveragePool is a convolution of each channel alone with a uniform filter.
func stockAveragePool(image, kernel, pad, stride []int) builtinCase {
	planes := []int{image[0] * image[1], 1, image[2], image[3]}
	filter := generate([]int{1, 1, kernel[0], kernel[1]}, func([]int) float64 { return 1 / float64(kernel[0]*kernel[1]) })
	conv := stockConv2d(planes, filter.shape, pad, stride, []int{1, 1})
	return oneInput("AveragePool2D", image, func(x *G.Node) (*G.Node, error) { return G.AveragePool2D(x, kernel, pad, stride) },
		func(a ndarray) ndarray { return conv.want([]ndarray{a.reshape(planes...), filter}) })
}

func TestStockModelsCompileUnchanged(t *testing.T) {
	average := oneInput("GlobalAveragePool2D", []int{2, 3, 4, 5}, G.GlobalAveragePool2D, func(a ndarray) ndarray { return meanAlong(a, 2, 3) })
	average.flat = true // Gorgonia has no gradient for it
	for _, c := range []builtinCase{
		stockMLP(), stockLogisticRegression(), stockRecurrentCell(), average,
		stockConv2d([]int{1, 2, 3, 4}, []int{2, 2, 3, 3}, []int{1, 1}, []int{1, 1}, []int{1, 1}),
		stockConv2d([]int{2, 2, 6, 5}, []int{3, 2, 3, 2}, []int{0, 2}, []int{2, 3}, []int{1, 2}),
		stockConv2d([]int{2, 1, 5, 4}, []int{1, 1, 2, 1}, []int{1, 0}, []int{1, 2}, []int{2, 1}),
		stockConv2d([]int{1, 3, 1, 5}, []int{2, 3, 1, 1}, []int{0, 0}, []int{1, 1}, []int{1, 1}),
		stockAveragePool([]int{2, 3, 4, 6}, []int{2, 2}, []int{0, 0}, []int{2, 2}),
		stockAveragePool([]int{2, 2, 6, 5}, []int{3, 2}, []int{1, 0}, []int{2, 1}),
		oneInput("Mish", []int{3, 5}, G.Mish, func(a ndarray) ndarray { return a.zip(times, a.each(softplus).each(math.Tanh)) }),
	} {
		t.Run(c.String(), func(t *testing.T) { c.check(t) })
	}
}

// standardized takes out the mean and the variance along some axes.
func standardized(a ndarray, epsilon float64, axes ...int) ndarray {
	centred := a.zip(minus, meanAlong(a, axes...))
	return centred.zip(func(x, variance float64) float64 { return x / math.Sqrt(variance+epsilon) }, meanAlong(centred.zip(times, centred), axes...))
}

func TestStockOpsThatFallBack(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // the backward op of GroupNorm logs its input
	for _, c := range []builtinCase{
		oneInput("Upsample2D", []int{2, 3, 2, 3}, func(x *G.Node) (*G.Node, error) { return G.Upsample2D(x, 2) },
			func(a ndarray) ndarray { return a.reshape(2, 3, 2, 1, 3, 1).broadcast(2, 3, 2, 2, 3, 2) }),
		oneInput("ByIndices", []int{4, 3}, func(x *G.Node) (*G.Node, error) {
			return G.ByIndices(x, input(x.Graph(), tensor.Int, ndarray{[]int{3}, []float64{2, 0, 2}}), 0)
		}, func(a ndarray) ndarray {
			return generate([]int{3, 3}, func(i []int) float64 { return a.at([]int{2, 0, 2}[i[0]], i[1]) })
		}),
		{
			name: "GroupNorm", shapes: [][]int{{2, 4, 2, 3}, {1, 4, 1, 1}, {1, 4, 1, 1}},
			build: func(in []*G.Node) (*G.Node, error) { return G.GroupNorm(in[0], in[1], in[2], 2, 4, 1e-5) },
			want: func(in []ndarray) ndarray {
				return standardized(in[0].reshape(2, 2, 12), 1e-5, 2).reshape(2, 4, 2, 3).zip(times, in[1]).zip(plus, in[2])
			},
		},
	} {
		t.Run(c.String(), func(t *testing.T) {
			_, nodes := c.inputs(f32)
			y, err := c.build(nodes)
			require.NoError(t, err)
			assert.Regexp(t, `node ".+": op .* has no kernel: pass AllowFallback`, errorOf(graph.Compile(y.Graph())))
			c.check(t, graph.AllowFallback())
		})
	}
}
