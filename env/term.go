package env

import (
	"fmt"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A Term is a part of the reward that you add to the rules' own. It compiles into the same program.
type Term struct {
	// Name is its key in Step.Terms, and must differ from those of the other terms.
	Name string
	// Value builds the term from a move, as (N) float32. It is called once for each graph. It may keep state
	// with graph.State: every write that it adds runs in each step.
	Value func(m Move) (*G.Node, error)
}

// A Move holds the nodes of one move of every lane, for a Term to be built from.
type Move struct {
	Cases    *G.Node // (N) int32: indices into the cases given to New
	From, To *G.Node // (N, 3) int32 voxels; To may be outside the case
	// Offset is To - From, and Previous the offset of the move before, or 0 at an episode's first step.
	Offset, Previous *G.Node
	Goal             *G.Node // (N, 3) int32: the voxel to reach
	// Line and Counts are the voxels along the move, as ops.Line gives them.
	Line, Counts *G.Node
	Drawn        *G.Node // (N) bool: the rules allowed the move
	Cause        *G.Node // (N) int32: a Cause, which is Running unless the episode ends here
	// OldPath and NewPath are the path mask before and after the move.
	OldPath, NewPath ops.Mask
}

// withOwnTerms appends the user's terms to the rules'.
func (m *move) withOwnTerms(terms []term, cause expr.X) []term {
	for _, t := range m.env.terms {
		if m.Err() != nil {
			break
		}
		if t.Name == "" || t.Value == nil || slices.ContainsFunc(terms, func(other term) bool { return other.name == t.Name }) {
			m.Check(fmt.Errorf("the reward term %q needs a Value and a name of its own", t.Name))
			break
		}
		value, err := t.Value(Move{
			Cases: m.before.caseIndex.Node, From: m.from.Node, To: m.to.Node, Line: m.line.Node, Counts: m.counts.Node,
			Offset: m.offset.Node, Previous: m.before.lastMove.Node, Goal: m.before.goal.Node,
			Drawn: m.drawn.Node, Cause: cause.Node, OldPath: m.oldPath, NewPath: m.path,
		})
		if err == nil && (value == nil || value.Dtype() != tensor.Float32 || !slices.Equal(value.Shape(), []int{m.env.lanes})) {
			err = fmt.Errorf("it must be float32 of shape (%d)", m.env.lanes)
		}
		if err != nil {
			m.Check(fmt.Errorf("the reward term %q: %w", t.Name, err))
		}
		// The product has memory of its own, where the value may be a version of state that the term goes on to write.
		terms = append(terms, term{t.Name, m.Wrap(value).Mul(1)})
	}
	return terms
}

// SelectTerms returns the named reward terms as the columns of an (N, len(names)) node. The names are resolved
// here, so a run looks nothing up.
func (s *Step) SelectTerms(names ...string) (*G.Node, error) {
	scope := expr.In(s.Reward.Graph())
	var columns []expr.X
	for _, name := range names {
		if s.Terms[name] == nil {
			return nil, fmt.Errorf("there is no reward term %q: the terms are %q", name, slices.Sorted(maps.Keys(s.Terms)))
		}
		columns = append(columns, scope.Wrap(s.Terms[name]))
	}
	return scope.Stack(columns...).Node, scope.Err()
}
