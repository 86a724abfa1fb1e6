package ops_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

// conv3D adds no bias if that is the zero array.
func conv3D(x, weight, bias array, stride, pad [3]int) array {
	ins, outs, size, kernel := x.shape[1], weight.shape[0], point(x.shape[2:]), point(weight.shape[2:])
	var out point
	for a := range out {
		out[a] = (size[a]+2*pad[a]-kernel[a])/stride[a] + 1
	}
	y := zeros(f32, x.shape[0], outs, out[0], out[1], out[2])
	taps := points(kernel)
	for at, p := range points(out) {
		for tap, k := range taps {
			var q point
			for a := range q {
				q[a] = p[a]*stride[a] + k[a] - pad[a]
			}
			from, inside := place(size, q)
			if !inside {
				continue
			}
			for n := range x.shape[0] {
				for o := range outs {
					for i := range ins {
						y.data[(n*outs+o)*count(out)+at] += x.data[(n*ins+i)*count(size)+from] * weight.data[(o*ins+i)*len(taps)+tap]
					}
				}
			}
		}
	}
	for i := range y.data {
		y.data[i] += optional(bias.data, i/count(out)%outs)
	}
	return y
}

// channelsLast returns x, and its gradient, as a view of channels-last memory, as a layer before would.
func channelsLast(x *G.Node) *G.Node {
	return must(graph.Apply(graph.Op{
		Name: "ChannelsLast",
		Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			last := b.Transpose(in[0], 0, 2, 3, 4, 1)
			return b.Transpose(b.Reshape(b.Reshape(last, last.Size()), last.Shape()...), 0, 4, 1, 2, 3)
		},
		Grad: func(_ int, _ []*G.Node, _, grad *G.Node) (*G.Node, error) { return channelsLast(grad), nil },
	}, x))
}

func cube(n int) [3]int { return [3]int{n, n, n} }

func convCases(r source) (cases []opCase) {
	for _, c := range []struct {
		x, weight   []int
		stride, pad [3]int
		bias        bool
		probes      int
	}{
		{[]int{1, 1, 1, 1, 1}, []int{1, 1, 1, 1, 1}, cube(1), cube(0), true, 0},
		{[]int{1, 3, 5, 4, 3}, []int{5, 3, 3, 3, 3}, cube(1), cube(1), true, 0},
		{[]int{3, 1, 7, 5, 6}, []int{3, 1, 3, 3, 3}, cube(2), cube(1), false, 0},
		{[]int{2, 2, 5, 7, 9}, []int{17, 2, 1, 2, 3}, [3]int{3, 1, 2}, [3]int{0, 1, 2}, true, 24},
		{[]int{2, 5, 3, 3, 3}, []int{1, 5, 3, 3, 3}, cube(1), cube(0), true, 0},
		{[]int{1, 2, 2, 1, 3}, []int{3, 2, 2, 3, 1}, [3]int{1, 2, 1}, [3]int{3, 1, 2}, true, 0}, // a pad wider than the kernel
		{[]int{2, 2, 3, 4, 5}, []int{3, 2, 2, 2, 2}, [3]int{math.MaxInt, 9, 2}, cube(0), true, 0},
		{[]int{5, 3, 13, 11, 12}, []int{9, 3, 3, 3, 3}, cube(2), cube(1), true, 4},
	} {
		in, gradients := []array{r.floats(c.x...), r.floats(c.weight...)}, []int{0, 1}
		if c.bias {
			in, gradients = append(in, r.floats(c.weight[0])), append(gradients, 2)
		}
		planar := opCase{
			name: fmt.Sprint("Conv3D/", c.x, c.weight), inputs: in, gradients: gradients, probes: c.probes, tolerance: 2e-5,
			build:     func(in []*G.Node) []*G.Node { return one(ops.Conv3D(in[0], in[1], optional(in, 2), c.stride, c.pad)) },
			reference: func(in []array) []array { return []array{conv3D(in[0], in[1], optional(in, 2), c.stride, c.pad)} },
		}
		last := planar
		last.name += "channels_last"
		last.build = func(in []*G.Node) []*G.Node {
			return one(ops.Conv3D(channelsLast(in[0]), in[1], optional(in, 2), c.stride, c.pad))
		}
		cases = append(cases, planar, last)
	}
	return cases
}

// chainCase is conv → GroupNorm → GELU → conv → Dense.
func chainCase(r source, batch int) opCase {
	return opCase{
		name: fmt.Sprint("Chain/", batch), gradients: []int{0, 1, 2, 3, 4, 5, 6, 7, 8}, probes: 12, tolerance: 2e-5,
		inputs: []array{
			r.floats(batch, 2, 5, 4, 6), r.floats(6, 2, 3, 3, 3), r.floats(6), r.floats(6), r.floats(6),
			r.uniform(-0.3, 0.3, 3, 6, 2, 2, 2), r.floats(3), r.floats(5, 3*2*1*2), r.floats(5),
		},
		build: func(in []*G.Node) []*G.Node {
			x := must(ops.Conv3D(in[0], in[1], in[2], cube(2), cube(1)))
			x = must(ops.GELU(must(ops.GroupNorm(x, in[3], in[4], 2, 1e-5))))
			return one(ops.Dense(must(ops.Conv3D(x, in[5], in[6], cube(1), cube(0))), in[7], in[8]))
		},
		reference: func(in []array) []array {
			x := groupNorm(conv3D(in[0], in[1], in[2], cube(2), cube(1)), in[3], in[4], 2, 1e-5)
			x = mapped(f32, []array{x}, func(x []float64) float64 { return gelu(x[0]) })
			return []array{dense(conv3D(x, in[5], in[6], cube(1), cube(0)), in[7], in[8])}
		},
	}
}

func chainCases(r source) []opCase { return []opCase{chainCase(r, 1), chainCase(r, 3)} }

func TestLayersShareLayoutAndSteps(t *testing.T) {
	c := chainCase(newSource(), 3)
	assert.Len(t, c.instantiate().compile(t, cpu(t, 1)).Explain().Steps, 5, "five layers, and no transpose before Dense")

	// Before Dense, 4 steps as above. Then the cost's gradient 1, Dense 3 and its transpose 1, each
	// convolution 2, GELU 1 and GroupNorm 1; and a transpose for the gradient of x.
	assert.Len(t, c.differentiated().instantiate().compile(t, cpu(t, 1)).Explain().Steps, 16)
}
