package plan

import (
	"slices"

	G "gorgonia.org/gorgonia"
)

// Options holds what the options of graph.Compile with the same names gave.
type Options struct{ NoFusion, NoReuse, AllowCopies, Resident, Strict bool }

// An Output is a value that outlives the run.
type Output struct {
	Node     *G.Node
	Value    Value // contiguous
	Gradient bool  // the value is the gradient of node, which is an input
}

// A Plan is a compiled graph, before any device has memory for it.
type Plan struct {
	Launches         []*Launch
	Arena            Arena
	Outputs          []Output
	Inputs           []*Array
	Resident, Strict bool
}

// New orders, fuses and groups a builder's steps, and gives their results places in one arena.
func New(b *Builder, inputs []*Array, outputs []Output, s Options) (*Plan, error) {
	steps, err := orderSteps(b, outputs, s.AllowCopies, !s.NoFusion)
	if err != nil {
		return nil, err
	}
	p := &Plan{Launches: makeLaunches(steps, outputs, !s.NoFusion), Inputs: inputs, Outputs: outputs, Resident: s.Resident, Strict: s.Strict}
	if !s.NoFusion {
		p.Launches = groupLaunches(foldLaunches(p.Launches, outputs))
	}
	p.Arena = planArena(p.Launches, outputs, !s.NoReuse)
	return p, nil
}

// Writes reports whether the plan writes an input.
func (p *Plan) Writes(input *G.Node) bool {
	return slices.ContainsFunc(p.Inputs, func(a *Array) bool { return a.Input == input && a.Writer != nil })
}
