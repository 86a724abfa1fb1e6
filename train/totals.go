package train

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/ops/expr"
)

// A total is something to keep a running sum of. Checkpoints hold it by its name.
type total struct {
	name  string
	value expr.X
}

// totals are running sums that a program keeps, so that the host reads them once an iteration and never has
// to write them.
type totals struct {
	names []string
	state *tensor.Dense
	seen  []float64
}

// add makes the totals, and returns the write that adds to each the sum of its value over some rows. A scalar counts
// once in every row.
func (t *totals) add(s *expr.Scope, rows int, parts ...total) expr.X {
	var byRow, scalars []expr.X
	for i, part := range parts {
		t.names = append(t.names, part.name)
		// Those at the end need not be written out for every row.
		if i == 0 || slices.ContainsFunc(parts[i:], func(p total) bool { return len(p.value.Shape()) > 0 }) {
			byRow = append(byRow, part.value.Broadcast(rows))
		} else {
			scalars = append(scalars, part.value)
		}
	}
	grown := s.Stack(byRow...).Sum(0)
	if len(scalars) > 0 {
		grown = s.Concat(0, grown, s.Stack(scalars...).Reshape(len(scalars)).Mul(rows))
	}
	n := len(parts)
	t.state, t.seen = tensor.New(tensor.Of(tensor.Float64), tensor.WithShape(n)), make([]float64, n)
	sums := s.State("metric totals", t.state)
	return sums.Assign(sums.Add(grown.Cast(tensor.Float64)))
}

// appendGrown appends how much each total has grown since the last call.
func (t *totals) appendGrown(grown []float64) []float64 {
	for i, now := range t.state.Float64s() {
		grown, t.seen[i] = append(grown, now-t.seen[i]), now
	}
	return grown
}
