package graph

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
)

// An output is a node whose value outlives the run.
type output struct {
	node  *G.Node
	value Value // contiguous
}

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
	order       []*step
	copies      int
}

// orderSteps keeps steps in the order they were made, but for writes, which wait for their readers.
// It points outputs at copies where that is needed and allowed, and returns the number of copies.
func orderSteps(b *Builder, outputs []output, allowCopies bool) ([]*step, int, error) {
	o := orderer{builder: b, allowCopies: allowCopies, readers: map[*array][]*step{}, done: map[*step]bool{nil: true}}
	pending := liveSteps(b.steps, outputs)
	for _, s := range pending {
		for _, a := range s.writes {
			if a.writer != nil {
				return nil, 0, fmt.Errorf("%s and %s both write the same version of state %q: give one of them the other's result",
					describe(a.writer.node), describe(s.node), a.input.Name())
			}
			a.writer = s
		}
		for _, v := range s.in {
			o.readers[v.array] = append(o.readers[v.array], s)
		}
	}

	for i, out := range outputs {
		if a := out.value.array; a.writer != nil {
			if !allowCopies {
				return nil, 0, fmt.Errorf("%s is kept after the run, but %s overwrites its state %q: keep a later version, or pass AllowCopies",
					describe(out.node), describe(a.writer.node), a.input.Name())
			}
			copier := o.copier(a)
			o.readers[a] = append(o.readers[a], copier)
			outputs[i].value.array = copier.out[0]
			pending = append(pending, copier)
		}
	}

	for len(pending) > 0 {
		i := slices.IndexFunc(pending, func(s *step) bool { blocker, _ := o.blocker(s); return blocker == nil })
		if i < 0 {
			copier, err := o.breakCycle(pending[0])
			if err != nil {
				return nil, 0, err
			}
			pending = slices.Insert(pending, 0, copier)
			continue
		}
		o.done[pending[i]] = true
		o.order = append(o.order, pending[i])
		pending = slices.Delete(pending, i, i+1)
	}
	return o.order, o.copies, nil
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

// breakCycle follows blockers from s to a write that waits, in the end, for itself. It lets the reader that
// holds the write up read a copy, and returns the step that makes the copy.
func (o *orderer) breakCycle(s *step) (*step, error) {
	for seen := map[*step]bool{}; !seen[s]; s, _ = o.blocker(s) {
		seen[s] = true
	}
	reader, version := o.blocker(s)
	for version == nil {
		s = reader
		reader, version = o.blocker(s)
	}
	if !o.allowCopies {
		return nil, fmt.Errorf("%s cannot write state %q in place, because %s needs the old version after the write: "+
			"read the new version there, or pass AllowCopies", describe(s.node), version.input.Name(), describe(reader.node))
	}

	copier := o.copier(version)
	for _, late := range o.readers[version] {
		for i := range late.in {
			if !o.done[late] && late.in[i].array == version {
				late.in[i].array = copier.out[0]
			}
		}
	}
	o.readers[version] = []*step{copier}
	return copier, nil
}

// copier returns a step that copies a version of state. It is a kernel call, so that fusion leaves it alone.
func (o *orderer) copier(version *array) *step {
	o.copies++
	shape := []int{version.size}
	clone := o.builder.newArray(version.dtype, shape)
	clone.producer = &step{
		node: version.writer.node, kernel: concatKernel{outer: 1}, in: []Value{viewOf(version, shape)}, out: []*array{clone},
	}
	return clone.producer
}
