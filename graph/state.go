package graph

import (
	"errors"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/lower"
	"github.com/clew/clew/graph/internal/node"
)

// Input adds an input that holds value, which is a dense tensor or a scalar, and shares its memory.
// Gorgonia merges inputs that have one name, so a name that is taken gets a number.
// Without a graph or a value it returns nil, which Apply refuses.
func Input(g *G.ExprGraph, name string, value G.Value) *G.Node { return node.Input(g, name, value) }

// State makes value a state of the graph and returns its first version: what value holds when a run starts.
// A write takes a version and yields the next, and the last is what value holds when the run ends.
// Programs share a state by making it from the same value.
//
// A Program can write any input in this way. What State adds is for Gorgonia's own machines, which do not put
// readers before writes: there its version is a snapshot, and so is right whenever it is read.
func State(g *G.ExprGraph, name string, value G.Value) (*G.Node, error) {
	return lower.State(g, name, value)
}

// State returns the inputs that a run writes. Their values are all that it hands on to the next run.
func (p *Program) State() (inputs []*G.Node) {
	for _, in := range p.inputs {
		if in.array.Writer != nil {
			inputs = append(inputs, in.array.Input)
		}
	}
	return inputs
}

// SetTraining puts every Dropout and BatchNorm of a graph, and any other G.TrainModeOp, in training or inference mode.
// They start in training, and a program follows the change from its next call on.
//
// In training a BatchNorm updates the running statistics that BatchNormOp.Stats returns, which are states of the
// program. They survive this function, while BatchNormOp.SetTraining(true) and G.NewTapeMachine clear them.
func SetTraining(g *G.ExprGraph, training bool) error {
	if g == nil {
		return errors.New("cannot set the mode: the graph is nil")
	}
	return lower.SetTraining(g, training)
}
