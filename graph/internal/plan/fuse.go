package plan

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"
)

// A Launch is a kernel with its arguments: one step, or a chain of elementwise ones.
type Launch struct {
	Node   *G.Node
	Kernel any
	In     []Value
	Writes int // how many of out are versions of state
	Out    []*Array
	Fused  []*Step // the steps of a chain
	Guard  Guard
	folded string // the function that it applies to its result, in place of a later launch

	Group   *Group // nil if it stands alone
	Barrier bool   // it needs what earlier launches of its group have done since the last barrier
}

// span returns the first and the last of the launches that run together with l, which is launch i.
func (l *Launch) span(i int) (first, last int) {
	if l.Group == nil {
		return i, i
	}
	return l.Group.First, l.Group.End - 1
}

// KernelName names what a launch does, for a person.
func (l *Launch) KernelName() string {
	switch s := l.Out[0].Producer; {
	case s.cost != "" && len(l.Fused) <= 1:
		return s.cost
	case l.Fused != nil:
		return s.FnName()
	}
	name := fmt.Sprintf("%T", unwrapped(l.Kernel))
	name = strings.TrimSuffix(name[strings.LastIndex(name, ".")+1:], "Kernel")
	if _, custom := l.Kernel.(Custom); !custom {
		name = strings.ToLower(name[:1]) + name[1:]
	}
	if l.folded != "" {
		return name + " + " + l.folded
	}
	return name
}

// makeLaunches turns ordered steps into launches. With fuse set, an elementwise step joins the chain that
// holds all its readers, and its result never reaches memory. That goes for a write too, if the chain
// overwrites what it wrote.
func makeLaunches(steps []*Step, outputs []Output, fuse bool) []*Launch {
	position := map[*Step]int{}
	readers := map[*Array][]*Step{}
	for i, s := range steps {
		position[s] = i
		for _, v := range s.in {
			readers[v.Array] = append(readers[v.Array], s)
		}
	}
	for _, o := range outputs {
		readers[o.Value.Array] = append(readers[o.Value.Array], nil)
	}

	// A chain runs at the position of its last step.
	lastOf := map[*Step]*Step{}
	chainFor := func(s *Step) *Step {
		result := s.Out[0]
		if !fuse || s.kernel != nil {
			return s
		}
		last := lastOf[result.Writer]
		if len(s.Writes) == 0 {
			last = lastOf[readers[result][0]]
		} else if last == nil || last.kernel != nil || len(last.Writes) == 0 {
			return s
		}
		for _, r := range readers[result] {
			if r == nil || lastOf[r] != last || !r.readsInStep(result) {
				return s
			}
		}
		// Joining delays the step, which must not take it past a write of what it reads. The chain's own write is
		// safe for an element that is read in step.
		for _, v := range s.in {
			w := v.Array.Writer
			if own := w == s || lastOf[w] == last; w != nil && (own && !v.Whole() || !own && position[w] < position[last]) {
				return s
			}
		}
		return last
	}
	for _, s := range slices.Backward(steps) {
		lastOf[s] = chainFor(s)
	}

	var launches []*Launch
	members := map[*Step][]*Step{}
	for _, s := range steps {
		members[lastOf[s]] = append(members[lastOf[s]], s)
		if lastOf[s] != s {
			continue
		}
		l := &Launch{Node: s.Node, Kernel: s.kernel, In: s.in, Writes: len(s.Writes), Out: s.Out, Guard: s.guard}
		if s.kernel == nil {
			c := newChain(members[s])
			l.Kernel, l.In, l.Fused = c, c.In, members[s]
		}
		launches = append(launches, l)
	}
	return launches
}
