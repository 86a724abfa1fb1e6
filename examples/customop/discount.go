package main

import (
	_ "embed"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

//go:embed ptx/discount.ptx
var discountPTX string

// discount returns the discounted running sums of x, which is (steps, lanes). From the end, they are the returns
// sums[t] = x[t] + gamma·sums[t+1].
func discount(x *G.Node, gamma float32, fromEnd bool) (*G.Node, error) {
	return graph.Apply(graph.Op{
		Name: "Discount",
		Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			shape := b.Expect("x", in[0], tensor.Float32, -1, -1)
			return b.Call(graph.Call{
				Kernel: discountKernel{steps: shape[0], lanes: shape[1], gamma: gamma, fromEnd: fromEnd},
				In:     in,
				Out:    []graph.Type{{Dtype: tensor.Float32, Shape: shape}},
			})[0]
		},
		// The op is linear, and its transpose is the same sum from the other end.
		Grad: func(_ int, _ []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return discount(grad, gamma, !fromEnd)
		},
	}, x)
}

// discountKernel is comparable, so the compiler can merge equal calls.
type discountKernel struct {
	steps, lanes int
	gamma        float32
	fromEnd      bool
}

// CUDA is optional, so only this line would show a wrong signature before a run on a GPU.
var _ graph.CUDAKernel = discountKernel{}

func (k discountKernel) CPU(args graph.Args) []graph.Task {
	x, sums := graph.Data[float32](args.In[0]), graph.Data[float32](args.Out[0])
	return []graph.Task{{Items: k.lanes, Cost: 2 * k.steps, Run: func(_ []float32, lo, hi int) {
		for lane := lo; lane < hi; lane++ {
			var sum float32
			at, stride := lane, k.lanes
			if k.fromEnd {
				at, stride = (k.steps-1)*k.lanes+lane, -k.lanes
			}
			for range k.steps {
				// The conversion forbids a fused multiply-add, so every device rounds alike.
				sum = x[at] + float32(k.gamma*sum)
				sums[at] = sum
				at += stride
			}
		}
	}}}
}

func (k discountKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	const threads = 128
	return []graph.Launch{{
		PTX: discountPTX, Entry: "discount",
		Grid: [3]int{(k.lanes + threads - 1) / threads}, Block: [3]int{threads},
		Params: graph.Slots(args.In[0], args.Out[0], k.steps, k.lanes, k.gamma, k.fromEnd),
	}}
}
