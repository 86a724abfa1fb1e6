package train

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A transition holds the nodes of what is stored about a step. It keeps the observation as a record, and the update
// observes that again.
type transition struct {
	record                env.Record
	state                 expr.X // a recurrent network's before the step, or zero
	action, logProb       expr.X
	reward, value         expr.X
	finalValue            expr.X // valid only in the last step and where truncated
	terminated, truncated expr.X
}

func (t *transition) parts() (parts []*expr.X) {
	for i := range t.record {
		parts = append(parts, &t.record[i])
	}
	if t.state.Node != nil {
		parts = append(parts, &t.state)
	}
	return append(parts, &t.action, &t.logProb, &t.reward, &t.value, &t.finalValue, &t.terminated, &t.truncated)
}

// storage holds one iteration's transitions: a tensor of (steps, envs, ...) for each part.
type storage struct {
	steps   int
	like    transition // tells which parts there are
	tensors []*tensor.Dense
}

// append makes the storage for transitions like t, and adds the writes of t as the given row.
func (st *storage) append(s *expr.Scope, row expr.X, t transition) {
	if st.like = t; s.Err() != nil {
		return
	}
	for _, part := range t.parts() {
		stored := tensor.New(tensor.Of(part.Node.Dtype()), tensor.WithShape(append([]int{st.steps}, part.Shape()...)...))
		st.tensors = append(st.tensors, stored)
		s.Of(ops.SetRow(s.State("rollout storage", stored).Node, row.Node, part.Node))
	}
}

// nodes returns all that is stored.
func (st *storage) nodes(s *expr.Scope) transition {
	all := st.like
	all.record = slices.Clone(all.record)
	for i, part := range all.parts() {
		*part = s.Input("rollout storage", st.tensors[i])
	}
	return all
}

// nextValues returns the value of what each stored step led to. It means nothing where an episode terminated.
func (st *storage) nextValues(s *expr.Scope, all transition) expr.X {
	steps := s.Range(st.steps)
	following := all.value.Take(steps.Add(1).Min(st.steps - 1))
	return all.finalValue.Where(all.truncated.Or(steps.Equal(st.steps-1).Expand(1)), following)
}

// take picks transitions from a node of (steps, envs, ...), by their index in C order.
func take(x, indices expr.X) expr.X {
	shape := x.Shape()
	if len(shape) < 2 {
		return x
	}
	return x.Reshape(append([]int{shape[0] * shape[1]}, shape[2:]...)...).Take(indices)
}
