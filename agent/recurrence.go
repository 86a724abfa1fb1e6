package agent

import (
	"fmt"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A recurrence is the state of all a network's recurrent layers, side by side, on its way through a Builder.
type recurrence struct {
	state expr.X   // (lanes, all the sizes) before the first step; zero while the network is being measured
	fresh expr.X   // as Inputs.Fresh
	used  int      // the columns of state that layers have taken
	next  []expr.X // each layer's after the last step
}

// Recur is a recurrent layer of your own. It keeps size numbers for each lane, which are 0 when an episode begins. The cell
// takes one step's rows of x and that state, and returns the next state. Recur returns that for every row of x.
//
// In training the rows are several steps of each lane, and the gradient flows back through them. Only the cell is repeated
// for each step, so do before it all that does not need the state.
func (b *Builder) Recur(x expr.X, size int, cell func(x, state expr.X) expr.X) expr.X {
	m := &b.memory
	if b.Err() != nil || len(x.Shape()) == 0 || size < 1 {
		return b.Of(nil, fmt.Errorf("a recurrent layer needs a batch and a size, and has %v and %d", x.Shape(), size))
	}
	rows := x.Shape()[0]
	state := b.Number(tensor.Float32, 0).Broadcast(rows, size)
	if m.state.Node != nil {
		state = m.state.Columns(m.used, m.used+size)
	}
	if b.Err() != nil {
		return state
	}
	lanes := state.Shape()[0]
	var states []expr.X
	for first := 0; first < rows; first += lanes {
		if m.fresh.Node != nil {
			state = state.MaskedFill(m.fresh.Slice(0, first, first+lanes).Expand(1), 0)
		}
		state = cell(x.Slice(0, first, first+lanes), state)
		if b.Err() == nil && !slices.Equal(state.Shape(), []int{lanes, size}) {
			b.Check(fmt.Errorf("a recurrent cell returns the shape %v, and its state has %v", state.Shape(), []int{lanes, size}))
		}
		states = append(states, state)
	}
	m.used, m.next = m.used+size, append(m.next, state)
	return b.Concat(0, states...)
}

// GRU is a gated recurrent unit, with the formulas and the weights' names of PyTorch's GRUCell.
func (b *Builder) GRU(name string, x expr.X, size int) expr.X {
	project := func(of string, in int) func(expr.X) expr.X {
		weight, bias := b.Weight(name+".weight_"+of, Orthogonal(1), 3*size, in), b.Weight(name+".bias_"+of, nil, 3*size)
		return func(x expr.X) expr.X { return b.Of(ops.Dense(x.Node, weight.Node, bias.Node)) }
	}
	ofInput, ofState := project("ih", rowSize(x)), project("hh", size)
	return b.Recur(ofInput(x), size, func(input, state expr.X) expr.X {
		hidden := ofState(state)
		gates := input.Columns(0, 2*size).Add(hidden.Columns(0, 2*size)).Map(graph.Sigmoid)
		reset, keep := gates.Columns(0, size), gates.Columns(size, 2*size)
		candidate := input.Columns(2*size, 3*size).Add(reset.Mul(hidden.Columns(2*size, 3*size))).Map(graph.Tanh)
		return candidate.Add(keep.Mul(state.Sub(candidate)))
	})
}
