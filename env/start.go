package env

import (
	"fmt"

	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
)

// A Start is where an episode begins.
type Start struct {
	Case  int          // an index into the cases given to New
	Voxel volume.Voxel // inside the case's mask, if it has one
	// Reversed makes the case's Start the goal, in place of its End.
	Reversed bool
	// Symmetry is the one of ops.Symmetries that the episode sees the case through, if the rules use them.
	Symmetry int
}

func (s Start) goal(c *volume.Case) volume.Voxel {
	if s.Reversed {
		return c.Start
	}
	return c.End
}

func (s Start) origin(c *volume.Case) volume.Voxel { return Start{Reversed: !s.Reversed}.goal(c) }

// The columns of a start's row. The voxels to draw are its own and then its tail's.
const (
	columnCase = iota
	columnReversed
	columnLimit
	columnSymmetry
	columnGoal
	columnOtherGoal = columnGoal + 3
	columnDrawn     = columnOtherGoal + 3
)

func (e *Env) startColumns() int { return columnDrawn + 3*(1+e.rules.restarts().tail) }

// appendStart adds the row of a start.
func (e *Env) appendStart(rows []int32, s Start) ([]int32, error) {
	if s.Case < 0 || s.Case >= len(e.cohort.tubes) {
		return nil, fmt.Errorf("a start is in case %d, but there are %d cases", s.Case, len(e.cohort.tubes))
	}
	c := e.cohort.tubes[s.Case]
	if !c.Shape.Contains(s.Voxel) || c.Seg != nil && !c.Seg[c.Shape.Index(s.Voxel)] {
		return nil, fmt.Errorf("case %s: the start %v is outside the tube", c.Name, s.Voxel)
	}
	if s.Symmetry != 0 && (s.Symmetry < 0 || s.Symmetry >= ops.Symmetries || !e.rules.restarts().hasSymmetries()) {
		return nil, fmt.Errorf("a start has the symmetry %d: it must be from 0 to %d, and 0 under rules that use none", s.Symmetry, ops.Symmetries-1)
	}

	reversed := int32(0)
	if s.Reversed {
		reversed = 1
	}
	rows = append(rows, int32(s.Case), reversed, int32(e.rules.timeLimit(c, s)), int32(s.Symmetry))
	// Coverage does not know which way leads where, so from the middle either end will do.
	goal, otherGoal := s.goal(c.Case), s.goal(c.Case)
	if c.progress == Coverage && s.Voxel != s.origin(c.Case) {
		otherGoal = s.origin(c.Case)
	}
	for _, v := range append([]volume.Voxel{goal, otherGoal, s.Voxel}, c.tail(s, e.rules.restarts().tail)...) {
		rows = append(rows, int32(v[0]), int32(v[1]), int32(v[2]))
	}
	return rows, nil
}

// tabulateStarts lists every start that a reset can draw. Those of one case are its two ends and then the
// rest; where it has no others, the ends stand in for them.
func (e *Env) tabulateStarts() error {
	var rows, spans []int32
	columns := e.startColumns()
	for i, c := range e.cohort.tubes {
		ends := []Start{{Case: i, Voxel: c.Start}, {Case: i, Voxel: c.End, Reversed: true}}
		others := e.rules.starts(c, i)
		if len(others) == 0 {
			others = ends
		}
		spans = append(spans, int32(len(rows)/columns), int32(len(others)))
		for _, s := range append(ends[:2:2], others...) {
			var err error
			if rows, err = e.appendStart(rows, s); err != nil {
				return err
			}
		}
	}
	e.starts = newTable("starts", rows, len(rows)/columns, columns)
	e.startSpans = newTable("starts by case", spans, len(spans)/2, 2)
	return nil
}
