package agent

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

// A layer is one step of a network. Its shapes leave out the batch axis, and are PyTorch's.
type layer interface {
	// shapes returns the shape of the output and of the weight and bias, which are nil if it has none.
	shapes(in []int) (out, weight, bias []int)
	apply(x, weight, bias *G.Node) (*G.Node, error)
}

type convolution struct {
	out, kernel, stride, pad int
	bias                     bool
}

func (l convolution) shapes(in []int) (out, weight, bias []int) {
	out = []int{l.out}
	for _, n := range in[1:] {
		out = append(out, max(n+2*l.pad-l.kernel+l.stride, 0)/l.stride)
	}
	if l.bias {
		bias = []int{l.out}
	}
	return out, []int{l.out, in[0], l.kernel, l.kernel, l.kernel}, bias
}

func (l convolution) apply(x, weight, bias *G.Node) (*G.Node, error) {
	return ops.Conv3D(x, weight, bias, [3]int{l.stride, l.stride, l.stride}, [3]int{l.pad, l.pad, l.pad})
}

type groupNorm struct{ groups int }

func (l groupNorm) shapes(in []int) (out, weight, bias []int) { return in, in[:1], in[:1] }

func (l groupNorm) apply(x, weight, bias *G.Node) (*G.Node, error) {
	return ops.GroupNorm(x, weight, bias, l.groups, 1e-5)
}

type dense struct{ out int }

func (l dense) shapes(in []int) (out, weight, bias []int) {
	return []int{l.out}, []int{l.out, in[0]}, []int{l.out}
}

func (dense) apply(x, weight, bias *G.Node) (*G.Node, error) { return ops.Dense(x, weight, bias) }

type activation graph.Fn

func (activation) shapes(in []int) (out, weight, bias []int) { return in, nil, nil }

func (l activation) apply(x, _, _ *G.Node) (*G.Node, error) { return ops.Map(graph.Fn(l), x) }

// flatten adds no node, since ops.Dense flattens its input.
type flatten struct{}

func (flatten) shapes(in []int) (out, weight, bias []int) { return []int{size(in)}, nil, nil }

func (flatten) apply(x, _, _ *G.Node) (*G.Node, error) { return x, nil }

func size(shape []int) int { return tensor.Shape(shape).TotalSize() }
