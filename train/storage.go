package train

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A transition holds the nodes of what is stored about a step. It keeps the observation as a glimpse, and the
// update gathers the image channels again.
type transition struct {
	glimpse               env.Glimpse
	action, logProb       *G.Node
	reward, value         *G.Node
	finalValue            *G.Node // valid only in the last step and where truncated
	terminated, truncated *G.Node
}

func (t *transition) parts() []**G.Node {
	return append(t.glimpse.Parts(), &t.action, &t.logProb, &t.reward, &t.value, &t.finalValue, &t.terminated, &t.truncated)
}

// storage holds one iteration's transitions: a tensor of (steps, envs, ...) for each part.
type storage struct {
	steps   int
	tensors []*tensor.Dense
}

// append makes the storage for transitions like t, and returns the nodes that write t as the given row.
func (st *storage) append(s *expr.Scope, row expr.X, t transition) (writes []*G.Node) {
	if s.Err() != nil {
		return nil
	}
	for _, part := range t.parts() {
		stored := tensor.New(tensor.Of((*part).Dtype()), tensor.WithShape(append([]int{st.steps}, (*part).Shape()...)...))
		st.tensors = append(st.tensors, stored)
		writes = append(writes, s.Of(ops.SetRow(s.State("rollout storage", stored).Node, row.Node, *part)).Node)
	}
	return writes
}

// nodes returns all that is stored.
func (st *storage) nodes(s *expr.Scope) (all transition) {
	for i, part := range all.parts() {
		*part = s.Input("rollout storage", st.tensors[i]).Node
	}
	return all
}

// nextValues returns the value of what each stored step led to. It means nothing where an episode terminated.
func (st *storage) nextValues(s *expr.Scope, all transition) expr.X {
	steps := count(s, "steps", st.steps)
	following := s.Wrap(all.value).Take(steps.Add(1).Min(st.steps - 1))
	return s.Wrap(all.finalValue).Where(s.Wrap(all.truncated).Or(steps.Equal(st.steps-1).Expand(1)), following)
}

// count returns 0 to n-1 as int32.
func count(s *expr.Scope, name string, n int) expr.X {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return s.Input(name, tensor.New(tensor.WithShape(n), tensor.WithBacking(numbers)))
}

// take picks transitions from a node of (steps, envs, ...), by their index in C order.
func take(x, indices expr.X) expr.X {
	shape := x.Shape()
	if len(shape) < 2 {
		return x
	}
	return x.Reshape(append([]int{shape[0] * shape[1]}, shape[2:]...)...).Take(indices)
}
