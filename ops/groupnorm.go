package ops

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/internal/groupnorm"
)

// GroupNorm standardises each group of channels in each sample of x, (N, C, ...), and then scales and shifts
// each channel by weight and bias, both (C). Epsilon is added to the variance; PyTorch's default is 1e-5.
func GroupNorm(x, weight, bias *G.Node, groups int, epsilon float32) (*G.Node, error) {
	forward := func(b *builder, in []value) (s groupnorm.Spec, y, stats value) {
		shape := in[0].Shape()
		b.Check(len(shape) >= 2 && in[0].Dtype() == f32, "x is %v of shape %v, want float32 of (N, C, ...)", in[0].Dtype(), shape)
		s = groupnorm.Spec{
			N: shape[0], Channels: shape[1], Spatial: in[0].Size() / (shape[0] * shape[1]), Groups: groups, Epsilon: epsilon,
		}
		b.Check(groups > 0 && s.Channels%groups == 0, "%d channels do not divide into %d groups", s.Channels, groups)
		b.Check(epsilon >= 0, "epsilon is %v, and must not be negative", epsilon)
		b.Expect("the weight", in[1], f32, s.Channels)
		b.Expect("the bias", in[2], f32, s.Channels)
		x := channelsLast(b, in[0])
		out := b.Call(graph.Call{
			Kernel: groupNormKernel(s),
			In:     []value{x, in[1], in[2]},
			Out:    []graph.Type{of(f32, x.Shape()...), of(f32, s.N, groups, 2)},
		})
		return s, out[0], out[1]
	}

	return apply(graph.Op{
		Name: "GroupNorm",
		Lower: func(b *builder, in []value) value {
			_, y, _ := forward(b, in)
			return channelsFirst(b, y)
		},
		Grad: func(i int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			// The compiler merges the forward call with the op's own, and the three gradients' calls into one.
			return gradientOp("GroupNormGrad", func(b *builder, v []value) value {
				s, y, stats := forward(b, v)
				out := b.Call(graph.Call{
					Kernel: groupNormGradKernel(s),
					In:     []value{channelsLast(b, v[3]), channelsLast(b, v[0]), stats, v[1]},
					Out:    []graph.Type{of(f32, y.Shape()...), of(f32, s.Channels), of(f32, s.Channels), workspace(s.BackwardWorkspace())},
				})
				out[0] = channelsFirst(b, out[0])
				return out[i]
			}, in[0], in[1], in[2], grad)
		},
	}, input{"x", x}, input{"the weight", weight}, input{"the bias", bias})
}

type (
	groupNormKernel     groupnorm.Spec
	groupNormGradKernel groupnorm.Spec
)

func (k groupNormKernel) CPU(a graph.Args) []graph.Task {
	return fromWork(groupnorm.Spec(k).Forward(
		floats(a.Out[0]), floats(a.Out[1]), floats(a.In[0]), floats(a.In[1]), floats(a.In[2])))
}

func (k groupNormGradKernel) CPU(a graph.Args) []graph.Task {
	return fromWork(groupnorm.Spec(k).Backward(floats(a.Out[0]), floats(a.Out[1]), floats(a.Out[2]),
		floats(a.In[0]), floats(a.In[1]), floats(a.In[2]), floats(a.In[3]), floats(a.Out[3])))
}
