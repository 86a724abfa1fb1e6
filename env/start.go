package env

import (
	"fmt"
	"math"

	"github.com/clew/clew/volume"
)

// A Start is where an episode begins.
type Start struct {
	Case  int // an index into the cases given to New
	Voxel volume.Voxel
	// Reversed makes the case's Start the goal, in place of its End.
	Reversed bool
}

func (s Start) goal(c *volume.Case) volume.Voxel {
	if s.Reversed {
		return c.Start
	}
	return c.End
}

func (s Start) origin(c *volume.Case) volume.Voxel { return Start{Reversed: !s.Reversed}.goal(c) }

// progressVox returns how far v is from the end behind the episode: -Inf if it cannot be reached from there.
func (s Start) progressVox(c *volume.Case, v volume.Voxel) float64 {
	geodesic := c.GeodesicStart
	if s.Reversed {
		geodesic = c.GeodesicEnd
	}
	return float64(geodesic[c.Shape.Index(v)]) / meanSpacingMM(c)
}

// behind returns the neighbour of v down the steepest slope of progress, or v if it has none lower.
func (s Start) behind(c *volume.Case, v volume.Voxel) volume.Voxel {
	best, steepest, here := v, 0.0, s.progressVox(c, v)
	for i := range 27 {
		dz, dy, dx := i/9-1, i/3%3-1, i%3-1
		next := volume.Voxel{v[0] + dz, v[1] + dy, v[2] + dx}
		if next == v || !c.Shape.Contains(next) {
			continue
		}
		there := s.progressVox(c, next)
		if slope := (here - there) / math.Sqrt(float64(dz*dz+dy*dy+dx*dx)); there >= 0 && slope > steepest {
			best, steepest = next, slope
		}
	}
	return best
}

// The columns of a start's row. The voxels to draw are its own and then its tail's.
const (
	columnCase = iota
	columnReversed
	columnLimit
	columnGoal
	columnDrawn = columnGoal + 3
)

func (e *Env) startColumns() int { return columnDrawn + 3*(1+e.rules.restarts().tail) }

// appendStart adds the row of a start.
func (e *Env) appendStart(rows []int32, s Start) ([]int32, error) {
	if s.Case < 0 || s.Case >= len(e.cohort.cases) {
		return nil, fmt.Errorf("a start is in case %d, but there are %d cases", s.Case, len(e.cohort.cases))
	}
	c := e.cohort.cases[s.Case]
	if !c.Shape.Contains(s.Voxel) || !c.Seg[c.Shape.Index(s.Voxel)] {
		return nil, fmt.Errorf("case %s: the start %v is outside the tube", c.Name, s.Voxel)
	}
	appendVoxel := func(v volume.Voxel) { rows = append(rows, int32(v[0]), int32(v[1]), int32(v[2])) }

	reversed := int32(0)
	if s.Reversed {
		reversed = 1
	}
	rows = append(rows, int32(s.Case), reversed, int32(e.rules.timeLimit(c, s, e.cohort.segCounts[s.Case])))
	appendVoxel(s.goal(c))
	at := s.Voxel
	appendVoxel(at)
	for range e.rules.restarts().tail {
		if s.Voxel != s.origin(c) {
			at = s.behind(c, at)
		}
		appendVoxel(at)
	}
	return rows, nil
}

// tabulateStarts lists every start that a reset can draw. Those of one case are its two ends and then the
// rest; where it has no others, the ends stand in for them.
func (e *Env) tabulateStarts() error {
	var rows, spans []int32
	columns := e.startColumns()
	for i, c := range e.cohort.cases {
		ends := []Start{{i, c.Start, false}, {i, c.End, true}}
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
