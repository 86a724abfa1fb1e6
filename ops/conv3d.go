package ops

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/fold"
	"github.com/clew/clew/ops/internal/conv"
)

// maxPad keeps the padded input's size from overflowing.
const maxPad = 1 << 10

// Conv3D returns the cross-correlation of x, (N, in, D, H, W), with a weight of (out, in, kD, kH, kW), as in
// PyTorch. The bias is (out) or nil. Stride and pad, the zeros added on both sides, go by axis.
// On CUDA one padded sample or filter may hold up to 2³⁰ values.
func Conv3D(x, weight, bias *G.Node, stride, pad [3]int) (*G.Node, error) {
	specOf := func(b *builder, x, weight value) conv.Spec {
		in := b.Expect("x", x, f32, -1, -1, -1, -1, -1)
		w := b.Expect("the weight", weight, f32, -1, in[1], -1, -1, -1)
		s := conv.Spec{
			N: in[0], In: in[1], Out: w[0], Size: [3]int(in[2:]), Kernel: [3]int(w[2:]), Stride: stride, Pad: pad,
			PlanarInput: x.Contiguous(),
		}
		for axis := range 3 {
			b.Check(stride[axis] > 0, "the stride is %v, and must be positive", stride)
			b.Check(0 <= pad[axis] && pad[axis] <= maxPad, "the pad is %v, and must be from 0 to %d", pad, maxPad)
			padded := s.Size[axis] + 2*pad[axis]
			b.Check(s.Kernel[axis] <= padded, "the kernel %v is larger than the input %v with pad %v", s.Kernel, s.Size, pad)
			// Any longer stride gives the same one output, and the gradient's work grows with the stride.
			s.Stride[axis] = min(stride[axis], padded)
		}
		return s
	}
	stored := func(b *builder, s conv.Spec, x value) value {
		if s.PlanarInput {
			return x
		}
		return channelsLast(b, x)
	}

	return apply(graph.Op{
		Name: "Conv3D",
		Lower: func(b *builder, in []value) value {
			s := specOf(b, in[0], in[1])
			if bias != nil {
				b.Expect("the bias", in[2], f32, s.Out)
			}
			size := s.OutSize()
			return channelsFirst(b, b.Call(graph.Call{
				Kernel: convKernel(s),
				In:     append([]value{stored(b, s, in[0])}, in[1:]...),
				Out:    []graph.Type{of(f32, s.N, size[0], size[1], size[2], s.Out), workspace(s.ForwardWorkspace())},
			})[0])
		},
		Grad: func(i int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return gradientOp("Conv3DGrad", func(b *builder, v []value) value {
				s, dy := specOf(b, v[0], v[1]), channelsLast(b, v[2])
				if i == 0 {
					return channelsFirst(b, b.Call(graph.Call{
						Kernel: convInputGradKernel(s),
						In:     []value{dy, v[1]},
						Out:    []graph.Type{of(f32, s.N, s.Size[0], s.Size[1], s.Size[2], s.In), workspace(s.InputGradWorkspace())},
					})[0])
				}
				// The weight's node and the bias's make the same call, and share it.
				out := []graph.Type{workspace(s.WeightGradWorkspace()), of(f32, v[1].Shape()...)}
				if bias != nil {
					out = append(out, of(f32, s.Out))
				}
				return b.Call(graph.Call{Kernel: convWeightGradKernel(s), In: []value{stored(b, s, v[0]), dy}, Out: out})[i]
			}, in[0], in[1], grad)
		},
	}, withOptional([]input{{"x", x}, {"the weight", weight}}, input{"the bias", bias})...)
}

// The kernels keep channels last. These two views cancel between layers, so the data stays that way.

func channelsLast(b *builder, v value) value {
	order := []int{0}
	for axis := 2; axis < len(v.Shape()); axis++ {
		order = append(order, axis)
	}
	return b.Transpose(v, append(order, 1)...)
}

func channelsFirst(b *builder, v value) value {
	last := len(v.Shape()) - 1
	order := []int{0, last}
	for axis := 1; axis < last; axis++ {
		order = append(order, axis)
	}
	return b.Transpose(v, order...)
}

type (
	convKernel           conv.Spec
	convInputGradKernel  conv.Spec
	convWeightGradKernel conv.Spec
)

func (k convKernel) Fold(w fold.Work) graph.Kernel {
	switch {
	case w == fold.ReLU{}:
		k.ReLU = true
	case w == fold.TransposeResult{Matrices: fold.Matrices{Stack: k.N, Rows: boxVoxels(conv.Spec(k).OutSize()), Cols: k.Out}} && !k.PlanarOutput:
		k.PlanarOutput = true
	default:
		return nil
	}
	return k
}

func (k convInputGradKernel) Fold(w fold.Work) graph.Kernel {
	if w != (fold.ReLUGrad{}) || k.ReLU {
		return nil
	}
	k.ReLU = true // x is a ReLU's output, and its third input
	return k
}

// Fold takes a planar dy in a first layer. A later one shares the transposition with its input's gradient. CUDA reads four
// voxels at once.
func (k convWeightGradKernel) Fold(w fold.Work) graph.Kernel {
	voxels := boxVoxels(conv.Spec(k).OutSize())
	if w != (fold.TransposeInput{Index: 1, Matrices: fold.Matrices{Stack: k.N, Rows: k.Out, Cols: voxels}}) || !k.PlanarInput || voxels%4 != 0 {
		return nil
	}
	k.PlanarOutput = true
	return k
}

func (k convKernel) CPU(a graph.Args) []graph.Task {
	return fromWork(conv.Spec(k).Forward(
		floats(a.Out[0]), floats(a.In[0]), floats(a.In[1]), optionalFloats(a.In, 2), floats(a.Out[1])))
}

func (k convInputGradKernel) CPU(a graph.Args) []graph.Task {
	return fromWork(conv.Spec(k).InputGrad(
		floats(a.Out[0]), floats(a.In[0]), floats(a.In[1]), optionalFloats(a.In, 2), floats(a.Out[1])))
}

func (k convWeightGradKernel) CPU(a graph.Args) []graph.Task {
	return fromWork(conv.Spec(k).WeightGrad(
		floats(a.Out[1]), optionalFloats(a.Out, 2), floats(a.In[0]), floats(a.In[1]), floats(a.Out[0])))
}
