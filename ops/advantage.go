package ops

import (
	_ "embed"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

//go:embed ptx/advantage.ptx
var advantagePTX string

// Transitions holds T steps of N environments. Every node is (T, N).
type Transitions struct {
	Rewards *G.Node // of the step
	Values  *G.Node // of the observation before the step
	// NextValues are of the observation after the step and before any reset.
	NextValues            *G.Node
	Terminated, Truncated *G.Node // bool: the episode ended by its rules, or was cut short
}

// Advantages returns generalised advantage estimates, (T, N). A truncated episode bootstraps from its next
// value and a terminated one does not; neither takes anything from the episode after it.
func Advantages(t Transitions, gamma, lambda float32) (*G.Node, error) {
	return constantOp("Advantages", func(b *builder, in []value) value {
		shape := b.Expect("Rewards", in[0], f32, -1, -1)
		b.Expect("Values", in[1], f32, shape...)
		b.Expect("NextValues", in[2], f32, shape...)
		b.Expect("Terminated", in[3], tensor.Bool, shape...)
		b.Expect("Truncated", in[4], tensor.Bool, shape...)
		b.Check(0 <= gamma && gamma <= 1 && 0 <= lambda && lambda <= 1,
			"gamma is %v and lambda %v, and both must be from 0 to 1", gamma, lambda)
		return launch(b, advantageKernel{shape[0], shape[1], gamma, lambda}, of(f32, shape...), in...)
	}, input{"Rewards", t.Rewards}, input{"Values", t.Values}, input{"NextValues", t.NextValues},
		input{"Terminated", t.Terminated}, input{"Truncated", t.Truncated})
}

type advantageKernel struct {
	steps, envs   int
	gamma, lambda float32
}

func (k advantageKernel) CPU(args graph.Args) []graph.Task {
	rewards, values, next, out := floats(args.In[0]), floats(args.In[1]), floats(args.In[2]), floats(args.Out[0])
	terminated, truncated := graph.Data[bool](args.In[3]), graph.Data[bool](args.In[4])
	return forEach(k.envs, 3*k.steps, func(env int) {
		var later float32
		for i := (k.steps-1)*k.envs + env; i >= 0; i -= k.envs {
			advantage := rewards[i] - values[i]
			if !terminated[i] {
				advantage += k.gamma * next[i]
				if !truncated[i] {
					advantage += k.gamma * k.lambda * later
				}
			}
			out[i], later = advantage, advantage
		}
	})
}

func (k advantageKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	rewards, values, next, terminated, truncated := args.In[0], args.In[1], args.In[2], args.In[3], args.In[4]
	return threadPerItem(advantagePTX, "advantages", k.envs,
		args.Out[0], rewards, values, next, terminated, truncated, k.steps, k.envs, k.gamma, k.lambda)
}
