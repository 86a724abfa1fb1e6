package ops

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
)

//go:embed ptx/adamw.ptx
var adamWPTX string

// AdamW is Adam with decoupled weight decay, as in PyTorch. It holds the optimiser's state, which its first
// Step makes.
type AdamW struct {
	Beta1, Beta2 float32 // how slowly the two moments decay, in [0, 1); PyTorch's defaults are 0.9 and 0.999
	Epsilon      float32 // added to the root of the second moment, and above 0; PyTorch's default is 1e-8
	WeightDecay  float32 // the share of each weight that a step takes away, for each unit of the learning rate

	moments *tensor.Dense // (2, parameters): the running means of the gradient and of its square
	sizes   []int         // of the parameters, in the order of their moments
	steps   G.I64
}

// Step adds one update of the parameters, which are input nodes and are written in place, all in one launch.
// The learning rate and factor, which scales every gradient, are float32 scalars; factor may be nil.
// The node it returns is the number of steps taken.
func (o *AdamW) Step(parameters, gradients []*G.Node, learningRate, factor *G.Node) (*G.Node, error) {
	sizes, err := o.check(parameters, gradients)
	if err != nil {
		return nil, err
	}
	moments := o.moments
	if moments == nil {
		total := 0
		for _, size := range sizes {
			total += size
		}
		moments = tensor.New(tensor.WithShape(2, total), tensor.WithBacking(memory.Dense[float32](2*total)))
	}
	if factor == nil {
		factor = G.NewConstant(float32(1))
	}

	n, g := len(parameters), parameters[0].Graph()
	kernel := adamWKernel{o.Beta1, o.Beta2, o.Epsilon, o.WeightDecay}
	inputs := slices.Concat(
		[]input{{"the steps", graph.Input(g, "AdamW steps", &o.steps)}, {"the moments", graph.Input(g, "AdamW moments", moments)}},
		numbered("parameter", parameters),
		[]input{{"the learning rate", learningRate}, {"the factor", factor}},
		numbered("gradient", gradients),
	)
	steps, err := constantOp("AdamW", func(b *builder, in []value) value {
		state, scalars, gradients := in[:2+n], in[2+n:4+n], in[4+n:]
		b.Expect("the learning rate", scalars[0], f32)
		b.Expect("the factor", scalars[1], f32)
		for i, p := range state[2:] {
			b.Check(p.Dtype() == f32, "parameter %d is %v, want float32", i, p.Dtype())
			b.Check(gradients[i].Dtype() == f32 && slices.Equal(squeezed(gradients[i]), squeezed(p)),
				"gradient %d is %v of shape %v, want float32 of shape %v", i, gradients[i].Dtype(), gradients[i].Shape(), p.Shape())
		}
		steps := b.Assign(state[0], b.Map(graph.Add, state[0], b.Scalar(tensor.Int64, 1)))
		b.Call(graph.Call{Kernel: kernel, State: state[1:], In: append([]value{steps}, in[2+n:]...)})
		return steps
	}, inputs...)
	if err == nil {
		o.moments, o.sizes = moments, sizes
	}
	return steps, err
}

// check returns the size of each parameter, if the settings are usable and the moments belong to such parameters.
func (o *AdamW) check(parameters, gradients []*G.Node) (sizes []int, err error) {
	if o == nil {
		return nil, errors.New("AdamW: the optimiser is nil")
	}
	if !(0 <= o.Beta1 && o.Beta1 < 1 && 0 <= o.Beta2 && o.Beta2 < 1 && o.Epsilon > 0 && o.WeightDecay >= 0 && finite(o.WeightDecay)) {
		return nil, errors.New("AdamW: Beta1 and Beta2 must be in [0, 1), Epsilon positive, and WeightDecay finite and not negative")
	}
	if len(parameters) == 0 || len(parameters) != len(gradients) {
		return nil, fmt.Errorf("AdamW: got %d parameters and %d gradients, want at least one and as many of each",
			len(parameters), len(gradients))
	}
	if _, err := nodesOf("AdamW", numbered("parameter", parameters)); err != nil {
		return nil, err
	}
	for i, p := range parameters {
		if p.Graph() == nil {
			return nil, fmt.Errorf("AdamW: parameter %d is a constant, not an input", i)
		}
		sizes = append(sizes, max(p.Shape().TotalSize(), 1))
	}
	if o.sizes != nil && !slices.Equal(o.sizes, sizes) {
		return nil, fmt.Errorf("AdamW: it was first used on parameters of sizes %v, and now on %v", o.sizes, sizes)
	}
	return sizes, nil
}

// squeezed returns a shape without its axes of length 1, which the gradients of Gorgonia's own ops can lack.
func squeezed(v value) []int { return slices.DeleteFunc(v.Shape(), func(n int) bool { return n == 1 }) }

type adamWKernel struct{ beta1, beta2, epsilon, weightDecay float32 }

func (k adamWKernel) CPU(args graph.Args) []graph.Task {
	moments, parameters := floats(args.State[0]), args.State[1:]
	steps, rate, factor, gradients := stepOf(args.In[0]), floats(args.In[1]), floats(args.In[2]), args.In[3:]
	means, squares, pieces := moments[:len(moments)/2], moments[len(moments)/2:], piecesOf(parameters)
	return []graph.Task{{Items: len(pieces), Cost: pieceLen / 2, Run: func(_ []float32, lo, hi int) {
		t := float64(*steps)
		step := simd.AdamWStep{
			GradScale: factor[0], Beta1: k.beta1, Beta2: k.beta2, Epsilon: k.epsilon,
			Decay:        1 - rate[0]*k.weightDecay,
			StepSize:     float32(float64(rate[0]) / (1 - math.Pow(float64(k.beta1), t))),
			InvSqrtBias2: float32(1 / math.Sqrt(1-math.Pow(float64(k.beta2), t))),
		}
		for _, p := range pieces[lo:hi] {
			end := p.joined + p.hi - p.lo
			simd.AdamW(p.in(parameters), means[p.joined:end], squares[p.joined:end], p.in(gradients), &step)
		}
	}}}
}

func (k adamWKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	moments, parameters := args.State[0], args.State[1:]
	steps, rate, factor, gradients := args.In[0], args.In[1], args.In[2], args.In[3:]
	means, squares, pieces := moments.Address, moments.Address+uint64(moments.Bytes/2), piecesOnCUDA(parameters)
	var table []uint64 // of Piece, in adamw.cu
	for _, p := range pieces {
		table = append(table, graph.Slots(p.address(parameters), p.address(gradients), p.joined, p.hi-p.lo)...)
	}
	return []graph.Launch{exactGrid(adamWPTX, "adamw", len(pieces),
		means, squares, args.Table(table), steps, rate, factor, k.beta1, k.beta2, k.epsilon, k.weightDecay)}
}
