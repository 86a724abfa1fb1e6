package ops

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

// Dense returns x·weightᵀ + bias, as (N, out). The axes of x after the first are flattened.
// The weight is (out, in), as in PyTorch; the bias is (out) or nil.
func Dense(x, weight, bias *G.Node) (*G.Node, error) {
	return apply(graph.Op{
		Name: "Dense",
		Lower: func(b *builder, in []value) value {
			rows := flatten(b, in[0])
			b.Expect("the weight", in[1], rows.Dtype(), -1, rows.Shape()[1])
			return b.MatMul(rows, b.Transpose(in[1], 1, 0), in[2:]...)
		},
		Grad: func(i int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return gradientOp("DenseGrad", func(b *builder, v []value) value {
				x, weight, dy := v[0], v[1], v[2]
				switch i {
				case 0:
					return b.Reshape(b.MatMul(dy, weight), x.Shape()...)
				case 1:
					return b.MatMul(b.Transpose(dy, 1, 0), flatten(b, x))
				}
				return b.Reduce(graph.Add, dy, 0)
			}, in[0], in[1], grad)
		},
	}, withOptional([]input{{"x", x}, {"the weight", weight}}, input{"the bias", bias})...)
}

func flatten(b *builder, x value) value {
	shape := x.Shape()
	b.Check(len(shape) >= 2, "x has shape %v, want a batch axis and at least one more", shape)
	return b.Reshape(x, shape[0], x.Size()/shape[0])
}
