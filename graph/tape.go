package graph

import (
	"context"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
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
	arrays := make([]*array, len(values))
	b, result, err := op.trace(func(i int, a *array) {
		arrays[i] = a
		if a.input != nil {
			a.input = op.inputs[i] // two versions of one state have separate memory here
		}
	})
	if err != nil {
		return nil, err
	}
	outputs := []output{{node: op.node}}
	if err := try(func() { outputs[0].value = b.contiguous(result) }); err != nil {
		return nil, err
	}
	for i, a := range arrays {
		if a != nil {
			a.input = op.inputs[i]
		}
	}
	planned, err := makePlan(b, nil, outputs, settings{allowCopies: true})
	if err != nil {
		return nil, err
	}

	device := NewCPU(1)
	defer device.Close()
	run, err := device.load(planned)
	if err != nil {
		return nil, err
	}
	written := map[*G.Node][]byte{}
	for i, a := range arrays {
		if a == nil {
			continue
		}
		data, err := contiguousBytes(values[i])
		if err != nil || values[i].Dtype() != a.dtype || len(data) != a.bytes() {
			return nil, fmt.Errorf("the value of %s is not %v of shape %v", describe(a.input), a.dtype, a.input.Shape())
		}
		if a.writer != nil {
			if err := op.checkWrite(a.input); err != nil {
				return nil, err
			}
			data = cloneBytes(data)
			written[stateOf(a.input)] = data
		}
		run.bind(a.input, data)
	}
	if err := run.run(context.Background(), 1); err != nil {
		return nil, err
	}

	for state, data := range written {
		home, err := bytesOf(state.Value())
		if err != nil {
			return nil, fmt.Errorf("state %q: %w", state.Name(), err)
		}
		copy(home, data)
	}
	return valueOver(op.result.Dtype, op.result.Shape, cloneBytes(run.read(outputs[0].value))), nil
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
			stack = append(stack, childrenOf(n)...)
		}
	}

	shares := map[*G.Node]bool{state: true}
	for _, n := range state.Graph().AllNodes() {
		if !slices.ContainsFunc(childrenOf(n), func(child *G.Node) bool { return shares[child] }) || readsOnlyShape(n.Op()) {
			continue
		}
		if !before[n] && (len(usersOf(n)) > 0 || !isLeftoverGradient(n)) {
			return fmt.Errorf("%s may read state %q after this write: make the state with graph.State, or run the graph with graph.Compile",
				describe(n), state.Name())
		}
		shares[n] = makesView(n.Op())
	}
	return nil
}

// checkSoleWriter refuses what a Program refuses: a second write of a version, and a second input on its memory.
func (op *nodeOp) checkSoleWriter(state, version *G.Node) error {
	home, _ := bytesOf(state.Value())
	for _, n := range state.Graph().AllNodes() {
		if other, ok := n.Op().(*nodeOp); ok && other != op && slices.Contains(other.ends, version) {
			return twoWritesError(op.node, n, state)
		}
		if theirs, _ := bytesOf(n.Value()); n != state && (n.Op() == nil || isConstant(n.Op())) && overlap(home, theirs) {
			return sharedStateError(state, n)
		}
	}
	return nil
}

// checkViews refuses a version that has several users, if a built-in op may overwrite it through a view.
// The machine takes the view for a value of its own, and so for dead after its last use.
func checkViews(version *G.Node) error {
	users := usersOf(version)
	if len(users) < 2 {
		return nil
	}
	views := slices.DeleteFunc(users, func(n *G.Node) bool { return !makesView(n.Op()) })
	for i := 0; i < len(views); i++ {
		for _, n := range usersOf(views[i]) {
			if makesView(n.Op()) {
				views = append(views, n)
			} else if n.Op().OverwritesInput() >= 0 {
				return fmt.Errorf("%s may overwrite state %q through %s: run the graph with graph.Compile",
					describe(n), stateOf(version).Name(), describe(views[i]))
			}
		}
	}
	return nil
}
