package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/lower"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// An Option changes how Compile works.
type Option func(*settings)

type settings struct {
	device      Device
	lower       lower.Options
	plan        plan.Options
	checkFinite bool
}

// On runs the program on a device, which the caller closes. Without it the program has a CPU device of its own.
func On(d Device) Option { return func(s *settings) { s.device = d } }

// Keep makes nodes hold their values after a run, as roots, gradients and the nodes of a G.Read do.
// The others hold a [NotKept]. To look into a whole model, give it ExprGraph.AllNodes.
func Keep(nodes ...*G.Node) Option {
	return func(s *settings) { s.lower.Keep = append(s.lower.Keep, nodes...) }
}

// Only puts nodes in place of the graph's roots and gradients: the program computes them and the graph's writes of
// state, and does only the work that those depend on. With [Drop], it lets one graph give several programs.
func Only(nodes ...*G.Node) Option {
	return func(s *settings) { s.lower.Only = append(append([]*G.Node{}, s.lower.Only...), nodes...) }
}

// Drop leaves writes of state out of the program, which otherwise does every write in the graph, listed or not.
// The earlier writes of the same state go too, unless something that the program computes depends on them. It is an
// error if something depends on a write that is named here. [Program.State] shows which states a program writes.
func Drop(writes ...*G.Node) Option {
	return func(s *settings) { s.lower.Drop = append(s.lower.Drop, writes...) }
}

// Seed chooses the masks of G.Dropout, in place of the clock. A mask depends only on the seed, which is otherwise 0, on
// the node, and on how many times the program has run in training mode. It is the same on every device.
func Seed(seed uint64) Option { return func(s *settings) { s.lower.Seed = seed } }

// NoFusion gives every elementwise function and every kernel a launch of its own, and skips none. The results are the same.
func NoFusion() Option { return func(s *settings) { s.plan.NoFusion = true } }

// NoReuse gives every computed value memory of its own. The results are the same.
func NoReuse() Option { return func(s *settings) { s.plan.NoReuse = true } }

// AllowCopies lets the compiler copy a version of state that is needed after the write that ends it.
func AllowCopies() Option { return func(s *settings) { s.plan.AllowCopies = true } }

// AllowFallback lets an op that has no kernel run through its own Do method, on the CPU device only.
// That allocates. Do is given copies, whatever OverwritesInput says, so the op's gradient sees the old values.
func AllowFallback() Option { return func(s *settings) { s.lower.AllowFallback = true } }

// Resident leaves the program's state and results on its device, so that a run neither waits nor copies back.
// The host's values are stale until Device.Fetch, and what the host writes to a stale state is ignored. State that
// was not fetched is lost when the last program that uses it is closed. A run does fetch a state that G.Let has
// replaced, and a whole result that has been made an input. On the CPU it changes nothing.
func Resident() Option { return func(s *settings) { s.plan.Resident = true } }

// Strict forbids any wait, transfer or fallback inside the program. Compile refuses a plan that has one, and
// a run refuses to upload an input that the host has changed since the first. On the CPU only fallbacks and
// [Builder.OnHost] arise. The first run's check of your own kernels, which [Call] describes, is allowed its waits.
func Strict() Option { return func(s *settings) { s.plan.Strict = true } }

// CheckFinite is for debugging: a run stops at the first node that gives NaN or an infinity, and names it.
// It implies NoFusion, and waits for and reads every value.
func CheckFinite() Option { return func(s *settings) { s.checkFinite, s.plan.NoFusion = true, true } }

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
	if s.plan.Strict && s.checkFinite {
		return nil, errors.New("CheckFinite waits for every value, which Strict forbids")
	}
	lowered, err := lower.Graph(g, s.lower)
	if err != nil {
		return nil, err
	}
	planned, err := plan.New(lowered.Builder, lowered.Inputs, lowered.Outputs, s.plan)
	if err != nil {
		return nil, err
	}

	p := &Program{device: s.device, plan: planned, checkFinite: s.checkFinite}
	p.constants, p.refresh, p.gaps = lowered.Constants, lowered.Refresh, gapsOf(g, lowered)
	if p.device == nil {
		p.device, p.ownsDevice = NewCPU(0), true
	}
	p.unwatched = p.device.IsGPU() && slices.ContainsFunc(planned.Launches, readsByUsersKernel)
	if p.executable, err = p.device.backend().Load(planned); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	for _, a := range planned.Inputs {
		p.inputs = append(p.inputs, binding{array: a})
	}
	for _, o := range planned.Outputs {
		p.results = append(p.results, result{Output: o, into: node.ReadTarget(o.Node.Op())})
	}
	if p.tally(); s.plan.Strict {
		if err := p.checkStrict(); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, nil
}
