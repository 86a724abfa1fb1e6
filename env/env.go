package env

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
)

// Options set up an Env.
type Options struct {
	// Lanes is the number of episodes that run side by side.
	Lanes int
	// Seed picks the starts. A lane's starts do not depend on how many lanes there are.
	Seed uint64
	// Device holds the state; compile programs that use the Env on it, with graph.Resident.
	// If nil, the Env has a CPU device of its own.
	Device graph.Device
	// Terms are added to the rules' reward.
	Terms []Term
}

// An Env holds cases, each stored once, and the state of its lanes. It is for one goroutine at a time.
type Env struct {
	rules      Rules
	geometry   Geometry
	terms      []Term
	lanes      int
	seed       uint64
	device     graph.Device
	ownsDevice bool

	cohort             *cohort
	starts, startSpans table

	episodes     []*tensor.Dense // in the order of episode.fields
	path, peaks  *ops.MaskStore
	clock        G.I64         // steps and resets so far, which keys the random starts
	endings      *tensor.Dense // int64, by cause
	programs     []*graph.Program
	restart      *graph.Program
	givenStarts  *tensor.Dense
	startsAreSet G.B
}

// New returns an environment whose lanes have been reset. It shares the cases' arrays, so leave them unchanged.
func New(cases []*volume.Case, rules Rules, o Options) (*Env, error) {
	if rules = byValue(rules); rules == nil {
		return nil, errors.New("the rules are nil")
	}
	if err := errors.Join(rules.Validate(), setting.Between("the number of lanes", o.Lanes, 1, 1<<20)); err != nil {
		return nil, err
	}
	e := &Env{
		rules: rules, terms: slices.Clone(o.Terms), geometry: rules.geometry(), lanes: o.Lanes, seed: o.Seed, device: o.Device,
		endings: tensor.New(tensor.Of(tensor.Int64), tensor.WithShape(causes)),
	}
	if e.device == nil {
		e.device, e.ownsDevice = graph.NewCPU(0), true
	}
	if err := e.setUp(cases); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Env) setUp(cases []*volume.Case) (err error) {
	if e.cohort, err = newCohort(cases, e.geometry, e.rules.teaching()); err != nil {
		return err
	}
	if err := e.tabulateStarts(); err != nil {
		return err
	}
	if e.path, err = ops.NewMaskStore(e.cohort.shapes, e.lanes, e.geometry.MaskBricks); err != nil {
		return fmt.Errorf("the path masks: %w; lower the number of lanes or mask_bricks", err)
	}
	if e.peaks, err = ops.NewMaskStore(e.cohort.shapes, e.lanes, e.cohort.peakBricks); err != nil {
		return err
	}
	for _, f := range new(episode).fields() {
		e.episodes = append(e.episodes, tensor.New(tensor.Of(f.dtype), tensor.WithShape(append([]int{e.lanes}, f.shape...)...)))
	}

	e.givenStarts = tensor.New(tensor.Of(tensor.Int32), tensor.WithShape(e.lanes, e.startColumns()))
	n := e.newNodes(G.NewGraph())
	n.restartAll(n.Input("given starts", e.givenStarts), n.Input("starts are given", &e.startsAreSet))
	if err := n.Err(); err != nil {
		return err
	}
	if e.restart, err = e.compile(n.Graph, n.writes...); err != nil {
		return err
	}
	return e.Reset()
}

// compile makes a program that lives as long as the Env.
func (e *Env) compile(g *G.ExprGraph, outputs ...*G.Node) (*graph.Program, error) {
	program, err := graph.Compile(g, graph.On(e.device), graph.Only(outputs...), graph.Resident())
	if err == nil {
		e.programs = append(e.programs, program)
	}
	return program, err
}

// Reset begins a new episode in every lane: at a random start, or else at the one given for each lane.
func (e *Env) Reset(starts ...Start) error {
	if len(starts) > 0 && len(starts) != e.lanes {
		return fmt.Errorf("got %d starts for %d lanes", len(starts), e.lanes)
	}
	rows := e.givenStarts.Int32s()[:0]
	for _, s := range starts {
		var err error
		if rows, err = e.appendStart(rows, s); err != nil {
			return err
		}
	}
	e.startsAreSet = len(starts) > 0
	return e.restart.RunAll()
}

// Lanes returns the number of lanes.
func (e *Env) Lanes() int { return e.lanes }

// Geometry returns how the agent moves, draws and sees.
func (e *Env) Geometry() Geometry { return e.geometry.geometry() }

// Close releases the Env, its Runners, and its own device if it has one.
func (e *Env) Close() error {
	var errs []error
	for _, program := range e.programs {
		errs = append(errs, program.Close())
	}
	if e.ownsDevice {
		errs = append(errs, e.device.Close())
	}
	return errors.Join(errs...)
}
