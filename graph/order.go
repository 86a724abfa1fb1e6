package graph

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
)

// liveSteps returns the steps that the outputs need, and every write, in the order they were made.
func liveSteps(steps []*step, outputs []output) []*step {
	live := map[*step]bool{}
	for _, o := range outputs {
		live[o.value.array.producer] = true
	}
	for _, s := range slices.Backward(steps) {
		if live[s] = live[s] || len(s.writes) > 0; live[s] {
			for _, v := range s.in {
				live[v.array.producer] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return !live[s] })
}

// An orderer finds an order of steps in which every reader of a version comes before the write that ends it.
type orderer struct {
	builder     *Builder
	allowCopies bool
	readers     map[*array][]*step
	done        map[*step]bool
	pending     []*step
	order       []*step
	copies      map[*array]*array // by version
}

// orderSteps keeps steps in the order they were made, but for writes, which wait for their readers, and guarded
// steps, which wait for their condition if they can. It points outputs at copies where that is needed and allowed.
func orderSteps(b *Builder, outputs []output, allowCopies, guards bool) ([]*step, error) {
	o := orderer{
		builder: b, allowCopies: allowCopies, pending: liveSteps(b.steps, outputs),
		readers: map[*array][]*step{}, done: map[*step]bool{nil: true}, copies: map[*array]*array{},
	}
	for _, s := range o.pending {
		for _, a := range s.writes {
			if a.writer != nil {
				return nil, twoWritesError(a.writer.node, s.node, a.input)
			}
			a.writer = s
		}
		for _, v := range s.in {
			o.readers[v.array] = append(o.readers[v.array], s)
		}
	}

	if guards {
		markGuards(o.pending, outputs)
	}

	for i, out := range outputs {
		if a := out.value.array; a.writer != nil {
			if !allowCopies {
				return nil, fmt.Errorf("%s is kept after the run, but %s overwrites its state %q: keep a later version, or pass AllowCopies",
					describe(out.node), describe(a.writer.node), a.input.Name())
			}
			outputs[i].value.array = o.copyOf(a, describe(out.node)+" is kept after the run")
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
	free := func(s *step) bool { blocker, _ := o.blocker(s); return blocker == nil }
	i := slices.IndexFunc(o.pending, func(s *step) bool { return s.guard.known(o.done) && free(s) })
	if i < 0 {
		// A condition waits for a write, and that for a guarded reader, which must then always run.
		if i = slices.IndexFunc(o.pending, free); i >= 0 {
			o.pending[i].guard = guard{}
		}
	}
	return i
}

func twoWritesError(first, second, state *G.Node) error {
	return fmt.Errorf("%s and %s both write the same version of state %q: give one of them the other's result, or leave one out with Drop",
		describe(first), describe(second), state.Name())
}

// blocker returns a step that must run before s and has not. If that is because it reads a version that s
// ends, blocker returns the version too.
func (o *orderer) blocker(s *step) (*step, *array) {
	for _, v := range s.in {
		if !o.done[v.array.producer] {
			return v.array.producer, nil
		}
	}
	for _, a := range s.writes {
		if !o.done[a.producer] {
			return a.producer, nil
		}
	}
	for _, a := range s.writes {
		for _, reader := range o.readers[a] {
			if !o.done[reader] && (reader != s || !s.readsInStep(a)) {
				return reader, a
			}
		}
	}
	return nil, nil
}

// readsInStep reports whether s reads only element i of a to make its own element i, so may overwrite it.
func (s *step) readsInStep(a *array) bool {
	return s.kernel == nil && !slices.ContainsFunc(s.in, func(v Value) bool { return v.array == a && !v.whole() })
}

// breakCycle follows blockers from s to a write that waits, in the end, for itself. It lets the readers that
// hold the write up read a copy.
func (o *orderer) breakCycle(s *step) error {
	for seen := map[*step]bool{}; !seen[s]; s, _ = o.blocker(s) {
		seen[s] = true
	}
	reader, version := o.blocker(s)
	for version == nil {
		s = reader
		reader, version = o.blocker(s)
	}
	if !o.allowCopies && reader.node == s.node {
		return fmt.Errorf("%s cannot write state %q in place, because it also reads other elements of the old version: "+
			"compute those in a node of their own first, or pass AllowCopies", describe(s.node), version.input.Name())
	} else if !o.allowCopies {
		return fmt.Errorf("%s cannot write state %q in place, because %s needs the old version after the write: "+
			"take what it needs from the old version first, in a node that does not depend on the write, or pass AllowCopies", describe(s.node), version.input.Name(), describe(reader.node))
	}

	clone := o.copyOf(version, describe(reader.node)+" needs it after the write")
	for _, late := range o.readers[version] {
		for i := range late.in {
			if !o.done[late] && late != clone.producer && late.in[i].array == version {
				late.in[i].array = clone
			}
		}
	}
	o.readers[version] = []*step{clone.producer}
	return nil
}

// copyOf returns the one copy of a version of state, which is made before the write that ends the version.
func (o *orderer) copyOf(version *array, why string) *array {
	if o.copies[version] == nil {
		copier := o.builder.copier(version.writer.node, viewOf(version, []int{version.size}))
		copier.cost, copier.reason = costStateCopy, fmt.Sprintf("it overwrites a version of %q, and %s", version.input.Name(), why)
		o.copies[version] = copier.out[0]
		o.readers[version] = append(o.readers[version], copier)
		o.pending = append(o.pending, copier)
	}
	return o.copies[version]
}

// copier returns a step that copies a contiguous value. It is a kernel call, so that fusion leaves it alone.
func (b *Builder) copier(node *G.Node, v Value) *step {
	clone := b.newArray(v.Dtype(), v.shape)
	clone.producer = &step{node: node, kernel: concatKernel{outer: 1}, in: []Value{v}, out: []*array{clone}}
	return clone.producer
}
