package graph

import "slices"

// A guard names a branch of a Select whose condition is one value for all elements. The CPU skips the steps that
// only the other branch needs, and the Select ignores what they leave in memory. The zero guard always holds.
type guard struct {
	condition *array
	offset    int
	branch    bool
}

// known reports whether the condition has its value once the given steps are done.
func (g guard) known(done map[*step]bool) bool {
	return g.condition == nil || done[g.condition.producer]
}

// guardOf returns the guard under which a step needs its input i. Guards do not nest: the outer one stands.
func (s *step) guardOf(i int) guard {
	if s.guard != (guard{}) || s.kernel != nil || s.fn != Select || i == 0 {
		return s.guard
	}
	// Being broadcast keeps the condition out of every chain, so it reaches memory.
	if c := s.in[0]; c.uniform() && c.Size() > 1 && c.array.writer == nil {
		return guard{c.array, c.offset, i == 1}
	}
	return guard{}
}

// markGuards gives each step the guard that all its readers share. The steps' writers must be known.
func markGuards(steps []*step, outputs []output) {
	needed := map[*step]guard{}
	need := func(s *step, g guard) {
		if earlier, ok := needed[s]; ok && earlier != g {
			g = guard{}
		}
		needed[s] = g
	}
	for _, o := range outputs {
		need(o.value.array.producer, guard{})
	}
	for _, s := range slices.Backward(steps) {
		if len(s.writes) == 0 && !onHost(s.kernel) {
			s.guard = needed[s]
		}
		for i, v := range s.in {
			need(v.array.producer, s.guardOf(i))
		}
	}
}
