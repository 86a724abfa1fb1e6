package lower

import (
	"context"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/cpu"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// Do runs the op for Gorgonia's own machines, by compiling it alone.
//
// They order nodes by data alone and overwrite values they take to be dead. So here every version of a state
// is a copy: a write changes a copy of its version, and then stores that in the state.
func (op *nodeOp) Do(values ...G.Value) (G.Value, error) {
	result, err := op.do(values)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	return result, nil
}

func (op *nodeOp) do(values []G.Value) (G.Value, error) {
	if len(values) != len(op.inputs) {
		return nil, fmt.Errorf("got %d values for %d inputs", len(values), len(op.inputs))
	}
	if op.state != nil {
		if err := checkViews(op.node); err != nil {
			return nil, err
		}
	}
	arrays := make([]*plan.Array, len(values))
	b, result, err := op.trace(func(i int, a *plan.Array) {
		arrays[i] = a
		if a.Input != nil {
			a.Input = op.inputs[i] // two versions of one state have separate memory here
		}
	})
	if err != nil {
		return nil, err
	}
	outputs := []plan.Output{{Node: op.node}}
	if err := plan.Try(func() { outputs[0].Value = b.Contiguous(result) }); err != nil {
		return nil, err
	}
	for i, a := range arrays {
		if a != nil {
			a.Input = op.inputs[i]
		}
	}
	planned, err := plan.New(b, nil, outputs, plan.Options{AllowCopies: true})
	if err != nil {
		return nil, err
	}

	device := cpu.New(1)
	defer device.Close()
	run, err := device.Load(planned)
	if err != nil {
		return nil, err
	}
	written := map[*G.Node][]byte{}
	for i, a := range arrays {
		if a == nil {
			continue
		}
		data, err := node.ContiguousBytes(values[i])
		if err != nil || values[i].Dtype() != a.Dtype || len(data) != a.Bytes() {
			return nil, fmt.Errorf("the value of %s is not %v of shape %v", node.Describe(a.Input), a.Dtype, a.Input.Shape())
		}
		if a.Writer != nil {
			if err := op.checkWrite(a.Input); err != nil {
				return nil, err
			}
			data = node.CloneBytes(data)
			written[stateOf(a.Input)] = data
		}
		run.Bind(a.Input, data)
	}
	if err := run.Run(context.Background(), 1); err != nil {
		return nil, err
	}

	for state, data := range written {
		home, err := node.Bytes(state.Value())
		if err != nil {
			return nil, fmt.Errorf("state %q: %w", state.Name(), err)
		}
		copy(home, data)
	}
	return node.ValueOver(op.result.Dtype, op.result.Shape, node.CloneBytes(run.Read(outputs[0].Value))), nil
}

// checkWrite refuses a write if a node might read the state's own memory after it, in place of a snapshot.
// Only the nodes that the write depends on are sure to have run.
func (op *nodeOp) checkWrite(version *G.Node) error {
	state := stateOf(version)
	if err := op.checkSoleWriter(state, versionOf(version)); err != nil {
		return err
	}
	if err := checkViews(version); err != nil {
		return err
	}
	before := map[*G.Node]bool{}
	for stack := []*G.Node{op.node}; len(stack) > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !before[n] {
			before[n] = true
			stack = append(stack, node.Children(n)...)
		}
	}

	shares := map[*G.Node]bool{state: true}
	for _, n := range state.Graph().AllNodes() {
		if !slices.ContainsFunc(node.Children(n), func(child *G.Node) bool { return shares[child] }) || node.ReadsOnlyShape(n.Op()) {
			continue
		}
		if !before[n] && (len(node.Users(n)) > 0 || !node.IsLeftoverGradient(n)) {
			return fmt.Errorf("%s may read state %q after this write: make the state with graph.State, or run the graph with graph.Compile",
				node.Describe(n), state.Name())
		}
		shares[n] = node.MakesView(n.Op())
	}
	return nil
}

// checkSoleWriter refuses what a Program refuses: a second write of a version, and a second input on its memory.
func (op *nodeOp) checkSoleWriter(state, version *G.Node) error {
	home, _ := node.Bytes(state.Value())
	for _, n := range state.Graph().AllNodes() {
		if other, ok := n.Op().(*nodeOp); ok && other != op && slices.Contains(other.ends, version) {
			return plan.TwoWritesError(op.node, n, state)
		}
		if theirs, _ := node.Bytes(n.Value()); n != state && (n.Op() == nil || node.IsConstant(n.Op())) && node.Overlap(home, theirs) {
			return plan.SharedStateError(state, n)
		}
	}
	return nil
}

// checkViews refuses a version that has several users, if a built-in op may overwrite it through a view.
// The machine takes the view for a value of its own, and so for dead after its last use.
func checkViews(version *G.Node) error {
	users := node.Users(version)
	if len(users) < 2 {
		return nil
	}
	views := slices.DeleteFunc(users, func(n *G.Node) bool { return !node.MakesView(n.Op()) })
	for i := 0; i < len(views); i++ {
		for _, n := range node.Users(views[i]) {
			if node.MakesView(n.Op()) {
				views = append(views, n)
			} else if n.Op().OverwritesInput() >= 0 {
				return fmt.Errorf("%s may overwrite state %q through %s: run the graph with graph.Compile",
					node.Describe(n), stateOf(version).Name(), node.Describe(views[i]))
			}
		}
	}
	return nil
}
