package graph

import (
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
)

// An Option changes how Compile works.
type Option func(*settings)

type settings struct {
	device                     Device
	only, keep                 []*G.Node
	noFusion, noReuse          bool
	allowCopies, allowFallback bool
	resident                   bool
}

// On runs the program on a device, which the caller closes. Without it the program has a CPU device of its own.
func On(d Device) Option { return func(s *settings) { s.device = d } }

// Keep makes nodes hold their values after a run, as roots and gradients do.
func Keep(nodes ...*G.Node) Option { return func(s *settings) { s.keep = append(s.keep, nodes...) } }

// Only puts nodes in place of the graph's roots and gradients: the program computes them, and does only the
// work and the writes that they depend on.
func Only(nodes ...*G.Node) Option {
	return func(s *settings) { s.only = append(append([]*G.Node{}, s.only...), nodes...) }
}

// NoFusion gives every elementwise function a launch of its own. The results are the same.
func NoFusion() Option { return func(s *settings) { s.noFusion = true } }

// NoReuse gives every computed value memory of its own. The results are the same.
func NoReuse() Option { return func(s *settings) { s.noReuse = true } }

// AllowCopies lets the compiler copy a version of state that is needed after the write that ends it.
func AllowCopies() Option { return func(s *settings) { s.allowCopies = true } }

// AllowFallback lets an op that has no kernel run through its own Do method, which copies and allocates.
func AllowFallback() Option { return func(s *settings) { s.allowFallback = true } }

// Resident leaves the program's state and results on its device, so that a run neither waits nor copies back.
// The host's values are stale until Device.Fetch, and what the host writes to a stale state is ignored. State that
// was not fetched is lost when the last program that uses it is closed. On the CPU it changes nothing.
func Resident() Option { return func(s *settings) { s.resident = true } }

// A Report says what one run of a program does and how much memory it takes.
type Report struct {
	Launches       int      `json:"launches"`
	StateCopies    int      `json:"state_copies"`
	StateBytes     int      `json:"state_bytes"`     // of the inputs that the program writes
	ArenaBytes     int      `json:"arena_bytes"`     // of computed values
	UnplannedBytes int      `json:"unplanned_bytes"` // what ArenaBytes would be with NoReuse
	Fallbacks      []string `json:"fallbacks"`       // the nodes that run through their own Do
}

// Compile turns a graph into a program. Nodes added to the graph afterwards are not part of it.
func Compile(g *G.ExprGraph, options ...Option) (*Program, error) {
	var s settings
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	p, err := compile(g, s)
	if err != nil {
		return nil, fmt.Errorf("compile: %w", err)
	}
	return p, nil
}

func compile(g *G.ExprGraph, s settings) (*Program, error) {
	if g == nil {
		return nil, errors.New("the graph is nil")
	}
	wanted, err := wantedNodes(g, s)
	if err != nil {
		return nil, err
	}
	l := lowering{builder: newBuilder(), values: map[*G.Node]Value{}, allowFallback: s.allowFallback}
	outputs, err := l.lowerAll(wanted)
	if err != nil {
		return nil, err
	}
	outputs = append(outputs, l.gradientOutputs(wanted, outputs)...)
	planned, report, err := makePlan(l.builder, outputs, s)
	if err != nil {
		return nil, err
	}

	p := &Program{device: s.device, report: report, constants: l.constants}
	if p.device == nil {
		p.device, p.ownsDevice = NewCPU(0), true
	}
	if p.executable, err = p.device.load(planned); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	for _, a := range l.inputs {
		p.inputs = append(p.inputs, binding{array: a})
		if a.writer != nil {
			p.report.StateBytes += a.bytes()
		}
	}
	for _, o := range outputs {
		p.results = append(p.results, result{output: o, into: readTarget(o.node.Op())})
	}
	return p, nil
}

func makePlan(b *Builder, outputs []output, s settings) (*plan, Report, error) {
	steps, copies, err := orderSteps(b, outputs, s.allowCopies)
	if err != nil {
		return nil, Report{}, err
	}
	p := &plan{launches: makeLaunches(steps, outputs, !s.noFusion), outputs: outputs, resident: s.resident}
	p.arena = planArena(p.launches, outputs, !s.noReuse)
	report := Report{
		Launches: len(p.launches), StateCopies: copies, ArenaBytes: p.arena.bytes, UnplannedBytes: p.arena.unplannedBytes,
	}
	for _, l := range p.launches {
		if _, ok := l.kernel.(*fallbackKernel); ok {
			report.Fallbacks = append(report.Fallbacks, describe(l.node))
		}
	}
	return p, report, nil
}
