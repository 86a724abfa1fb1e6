package plan

import (
	"slices"

	"github.com/clew/clew/graph/internal/elementwise"
)

// A Guard names a branch of a Select whose condition is one value for all elements. A device skips the steps that
// only the other branch needs, and the Select ignores what they leave in memory. The zero guard always holds.
type Guard struct {
	Condition *Array
	Offset    int
	Branch    bool
}

// known reports whether the condition has its value once the given steps are done.
func (g Guard) known(done map[*Step]bool) bool {
	return g.Condition == nil || done[g.Condition.Producer]
}

// guardOf returns the guard under which a step needs its input i. Guards do not nest: the outer one stands.
func (s *Step) guardOf(i int) Guard {
	if s.guard != (Guard{}) || s.kernel != nil || s.fn != elementwise.Select || i == 0 {
		return s.guard
	}
	// Being broadcast keeps the condition out of every chain, so it reaches memory.
	if c := s.in[0]; c.Uniform() && c.Size() > 1 && c.Array.Writer == nil {
		return Guard{c.Array, c.Offset, i == 1}
	}
	return Guard{}
}

// markGuards gives each step the guard that all its readers share. The steps' writers must be known.
func markGuards(steps []*Step, outputs []Output) {
	needed := map[*Step]Guard{}
	need := func(s *Step, g Guard) {
		if earlier, ok := needed[s]; ok && earlier != g {
			g = Guard{}
		}
		needed[s] = g
	}
	for _, o := range outputs {
		need(o.Value.Array.Producer, Guard{})
	}
	for _, s := range slices.Backward(steps) {
		if len(s.Writes) == 0 && !OnHost(s.kernel) {
			s.guard = needed[s]
		}
		for i, v := range s.in {
			need(v.Array.Producer, s.guardOf(i))
		}
	}
}
