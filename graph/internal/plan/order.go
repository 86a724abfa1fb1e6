package plan

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
)

// liveSteps returns the steps that the outputs need, and every write, in the order they were made.
func liveSteps(steps []*Step, outputs []Output) []*Step {
	live := map[*Step]bool{}
	for _, o := range outputs {
		live[o.Value.Array.Producer] = true
	}
	for _, s := range slices.Backward(steps) {
		if live[s] = live[s] || len(s.Writes) > 0; live[s] {
			for _, v := range s.in {
				live[v.Array.Producer] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return !live[s] })
}

// An orderer finds an order of steps in which every reader of a version comes before the write that ends it.
type orderer struct {
	builder     *Builder
	allowCopies bool
	readers     map[*Array][]*Step
	done        map[*Step]bool
	pending     []*Step
	order       []*Step
	copies      map[*Array]*Array // by version
}

// orderSteps keeps steps in the order they were made, but for writes, which wait for their readers, and guarded
// steps, which wait for their condition if they can. It points outputs at copies where that is needed and allowed.
func orderSteps(b *Builder, outputs []Output, allowCopies, guards bool) ([]*Step, error) {
	o := orderer{
		builder: b, allowCopies: allowCopies, pending: liveSteps(b.Steps, outputs),
		readers: map[*Array][]*Step{}, done: map[*Step]bool{nil: true}, copies: map[*Array]*Array{},
	}
	for _, s := range o.pending {
		for _, a := range s.Writes {
			if a.Writer != nil {
				return nil, TwoWritesError(a.Writer.Node, s.Node, a.Input)
			}
			a.Writer = s
		}
		for _, v := range s.in {
			o.readers[v.Array] = append(o.readers[v.Array], s)
		}
	}

	if guards {
		markGuards(o.pending, outputs)
	}

	for i, out := range outputs {
		if a := out.Value.Array; a.Writer != nil {
			if !allowCopies {
				return nil, fmt.Errorf("%s is kept after the run, but %s overwrites its state %q: keep a later version, or pass AllowCopies",
					node.Describe(out.Node), node.Describe(a.Writer.Node), a.Input.Name())
			}
			outputs[i].Value.Array = o.copyOf(a, node.Describe(out.Node)+" is kept after the run")
		}
	}

	for len(o.pending) > 0 {
		i := o.next()
		if i < 0 {
			if err := o.breakCycle(o.pending[0]); err != nil {
				return nil, err
			}
			continue
		}
		o.done[o.pending[i]] = true
		o.order = append(o.order, o.pending[i])
		o.pending = slices.Delete(o.pending, i, i+1)
	}
	return o.order, nil
}

// next returns the index of a pending step that can run now, or -1.
func (o *orderer) next() int {
	free := func(s *Step) bool { blocker, _ := o.blocker(s); return blocker == nil }
	i := slices.IndexFunc(o.pending, func(s *Step) bool { return s.guard.known(o.done) && free(s) })
	if i < 0 {
		// A condition waits for a write, and that for a guarded reader, which must then always run.
		if i = slices.IndexFunc(o.pending, free); i >= 0 {
			o.pending[i].guard = Guard{}
		}
	}
	return i
}

// TwoWritesError says that two nodes end one version of a state.
func TwoWritesError(first, second, state *G.Node) error {
	return fmt.Errorf("%s and %s both write the same version of state %q: give one of them the other's result, or leave one out with Drop",
		node.Describe(first), node.Describe(second), state.Name())
}

// blocker returns a step that must run before s and has not. If that is because it reads a version that s
// ends, blocker returns the version too.
func (o *orderer) blocker(s *Step) (*Step, *Array) {
	for _, v := range s.in {
		if !o.done[v.Array.Producer] {
			return v.Array.Producer, nil
		}
	}
	for _, a := range s.Writes {
		if !o.done[a.Producer] {
			return a.Producer, nil
		}
	}
	for _, a := range s.Writes {
		for _, reader := range o.readers[a] {
			if !o.done[reader] && (reader != s || !s.readsInStep(a)) {
				return reader, a
			}
		}
	}
	return nil, nil
}

// readsInStep reports whether s reads only element i of a to make its own element i, so may overwrite it.
func (s *Step) readsInStep(a *Array) bool {
	return s.kernel == nil && !slices.ContainsFunc(s.in, func(v Value) bool { return v.Array == a && !v.Whole() })
}

// breakCycle follows blockers from s to a write that waits, in the end, for itself. It lets the readers that
// hold the write up read a copy.
func (o *orderer) breakCycle(s *Step) error {
	for seen := map[*Step]bool{}; !seen[s]; s, _ = o.blocker(s) {
		seen[s] = true
	}
	reader, version := o.blocker(s)
	for version == nil {
		s = reader
		reader, version = o.blocker(s)
	}
	if !o.allowCopies && reader.Node == s.Node {
		return fmt.Errorf("%s cannot write state %q in place, because it also reads other elements of the old version: "+
			"compute those in a node of their own first, or pass AllowCopies", node.Describe(s.Node), version.Input.Name())
	} else if !o.allowCopies {
		return fmt.Errorf("%s cannot write state %q in place, because %s needs the old version after the write: "+
			"take what it needs from the old version first, in a node that does not depend on the write, or pass AllowCopies", node.Describe(s.Node), version.Input.Name(), node.Describe(reader.Node))
	}

	clone := o.copyOf(version, node.Describe(reader.Node)+" needs it after the write")
	for _, late := range o.readers[version] {
		for i := range late.in {
			if !o.done[late] && late != clone.Producer && late.in[i].Array == version {
				late.in[i].Array = clone
			}
		}
	}
	o.readers[version] = []*Step{clone.Producer}
	return nil
}

// copyOf returns the one copy of a version of state, which is made before the write that ends the version.
func (o *orderer) copyOf(version *Array, why string) *Array {
	if o.copies[version] == nil {
		copier := o.builder.Copier(version.Writer.Node, ViewOf(version, []int{version.Size}))
		copier.cost, copier.reason = StateCopy, fmt.Sprintf("it overwrites a version of %q, and %s", version.Input.Name(), why)
		o.copies[version] = copier.Out[0]
		o.readers[version] = append(o.readers[version], copier)
		o.pending = append(o.pending, copier)
	}
	return o.copies[version]
}

// SharedStateError says that two nodes hold memory that is written through one of them.
func SharedStateError(a, b *G.Node) error {
	return fmt.Errorf("%s and %s share memory that the program writes: use one node for one state", node.Describe(a), node.Describe(b))
}
