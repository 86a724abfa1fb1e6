package graph

import (
	"slices"

	G "gorgonia.org/gorgonia"
)

// A plan is a compiled graph, before any device has memory for it.
type plan struct {
	launches         []*launch
	arena            arena
	outputs          []output
	inputs           []*array
	resident, strict bool
}

func makePlan(b *Builder, inputs []*array, outputs []output, s settings) (*plan, error) {
	steps, err := orderSteps(b, outputs, s.allowCopies, !s.noFusion)
	if err != nil {
		return nil, err
	}
	p := &plan{launches: makeLaunches(steps, outputs, !s.noFusion), inputs: inputs, outputs: outputs, resident: s.resident, strict: s.strict}
	p.arena = planArena(p.launches, outputs, !s.noReuse)
	return p, nil
}

// writes reports whether the plan writes an input.
func (p *plan) writes(input *G.Node) bool {
	return slices.ContainsFunc(p.inputs, func(a *array) bool { return a.input == input && a.writer != nil })
}
