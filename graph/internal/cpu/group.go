package cpu

import (
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/simd/work"
)

// A memberPanic is a panic in a group, with the launch that it came from.
type memberPanic struct {
	launch *plan.Launch
	cause  any
}

// groupTask returns the task that takes rows through all the launches of a group, which must be bound.
func (e *executable) groupTask(g *plan.Group) *work.Task {
	launches, tasks := e.plan.Launches[g.First:g.End], e.tasks[g.First:g.End]
	// Every range pays for a call of each launch, so there is only one for each thread.
	group := &work.Task{Items: min(g.Rows, e.device.threads)}
	for _, own := range tasks {
		for _, t := range own {
			group.Cost, group.Scratch = group.Cost+t.Items*t.Cost/group.Items, max(group.Scratch, t.Scratch)
		}
	}
	group.Run = func(scratch []float32, lo, hi int) {
		var i int
		defer func() {
			if cause := recover(); cause != nil {
				panic(memberPanic{launches[i], cause})
			}
		}()
		lo, hi = lo*g.Rows/group.Items, hi*g.Rows/group.Items
		for i = range launches {
			if !e.holds(launches[i].Guard) {
				continue
			}
			for j := range tasks[i] {
				t := &tasks[i][j]
				perRow := t.Items / g.Rows
				t.Run(scratch[:t.Scratch], lo*perRow, hi*perRow)
			}
		}
	}
	return group
}
