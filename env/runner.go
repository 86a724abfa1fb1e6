package env

import (
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/expr"
	"github.com/clew/clew/internal/memory"
)

// A Runner drives an Env with plain slices, for a learner that is not a Gorgonia graph.
// The slices it returns are its own, and its next call overwrites them. A step allocates nothing.
type Runner struct {
	env     *Env
	actions []float32

	step       *graph.Program
	stepNodes  *Step
	next       *G.Node
	result     Result
	now, final observer
	pathVoxels *G.Node // in now's program
	stepped    bool
}

// A Result is the outcome of a step, with an entry for each lane. Its fields are those of a Step.
type Result struct {
	// Observation is what the lanes see next, after any reset, as (N, Channels, D, H, W) in C order.
	Observation []float32

	Reward                []float32
	Terms                 map[string][]float32
	Terminated, Truncated []bool
	Cause                 []Cause

	Position   [][3]int32
	PathVoxels []int32
	Dice       []float32

	Steps                     []int32
	Return, WallSum, LengthMM []float32
}

// An observer is a program whose result is an observation.
type observer struct {
	program     *graph.Program
	observation *G.Node
}

// NewRunner compiles an Env's step. Observations are not scaled.
func NewRunner(e *Env) (*Runner, error) {
	if e == nil {
		return nil, errors.New("the Env is nil")
	}
	r := &Runner{env: e, actions: make([]float32, 3*e.lanes)}
	n := e.newNodes(G.NewGraph())
	actions := n.Input("actions", tensor.New(tensor.WithShape(e.lanes, 3), tensor.WithBacking(r.actions)))
	s, err := (&Batch{n}).Step(actions.Node)
	if err != nil {
		return nil, err
	}
	r.stepNodes, r.next = s, n.Of(e.Observe(n.glimpse(), Scaling{})).Node
	outputs := append([]*G.Node{
		r.next, s.Reward, s.Terminated, s.Truncated, s.Cause, s.Position, s.PathVoxels, s.Dice, s.Steps, s.Return, s.WallSum, s.LengthMM,
	}, s.Writes...)
	for _, term := range s.Terms {
		outputs = append(outputs, term)
	}

	// The step stores only the final glimpse, so the final observation costs nothing until it is asked for.
	later := expr.In(G.NewGraph())
	stored := s.Final
	for _, part := range stored.Parts() {
		kept := tensor.New(tensor.Of(tensor.Int32), tensor.WithShape((*part).Shape()...))
		outputs = append(outputs, n.State("final glimpse", kept).Assign(n.Wrap(*part)).Node)
		*part = later.Input("final glimpse", kept).Node
	}
	if err := n.Err(); err != nil {
		return nil, err
	}
	if r.step, err = graph.Compile(n.Graph, graph.On(e.device), graph.Only(outputs...)); err != nil {
		return nil, err
	}
	if r.final, err = e.newObserver(stored); err != nil {
		return nil, err
	}
	n = e.newNodes(G.NewGraph())
	counts, err := n.path.Counts()
	if err != nil {
		return nil, err
	}
	r.pathVoxels = counts.Voxels
	r.now, err = e.newObserver(n.glimpse(), r.pathVoxels)
	return r, err
}

func (e *Env) newObserver(g Glimpse, keep ...*G.Node) (observer, error) {
	observation, err := e.Observe(g, Scaling{})
	if err != nil {
		return observer{}, err
	}
	program, err := graph.Compile(observation.Graph(), graph.On(e.device), graph.Only(observation), graph.Keep(keep...))
	return observer{program, observation}, err
}

func (o observer) run() ([]float32, error) {
	if err := o.program.RunAll(); err != nil {
		return nil, err
	}
	return elements[float32](o.observation), nil
}

// A Beginning is the outcome of a reset, with an entry for each lane.
type Beginning struct {
	Observation []float32
	PathVoxels  []int32
}

// Reset is Env.Reset, and returns what the lanes see first.
func (r *Runner) Reset(starts ...Start) (Beginning, error) {
	if err := r.env.Reset(starts...); err != nil {
		return Beginning{}, err
	}
	observation, err := r.now.run()
	if err != nil {
		return Beginning{}, err
	}
	return Beginning{observation, elements[int32](r.pathVoxels)}, nil
}

// Step takes three numbers for each lane, as Batch.Step does.
func (r *Runner) Step(actions []float32) (*Result, error) {
	if len(actions) != len(r.actions) {
		return nil, fmt.Errorf("got %d numbers as actions, want 3 for each of %d lanes", len(actions), r.env.lanes)
	}
	copy(r.actions, actions)
	if err := r.step.RunAll(); err != nil {
		return nil, err
	}
	if s := r.stepNodes; !r.stepped {
		r.stepped = true
		r.result = Result{
			Observation: elements[float32](r.next),
			Reward:      elements[float32](s.Reward), Terms: map[string][]float32{},
			Terminated: elements[bool](s.Terminated), Truncated: elements[bool](s.Truncated), Cause: elements[Cause](s.Cause),
			Position: elements[[3]int32](s.Position), PathVoxels: elements[int32](s.PathVoxels), Dice: elements[float32](s.Dice),
			Steps: elements[int32](s.Steps), Return: elements[float32](s.Return),
			WallSum: elements[float32](s.WallSum), LengthMM: elements[float32](s.LengthMM),
		}
		for name, term := range s.Terms {
			r.result.Terms[name] = elements[float32](term)
		}
	}
	return &r.result, nil
}

// FinalObservation returns what the lanes saw after the last step's move and before any reset: the
// observation to bootstrap a truncated episode from.
func (r *Runner) FinalObservation() ([]float32, error) {
	if !r.stepped {
		return nil, errors.New("there is no final observation before the first step")
	}
	return r.final.run()
}

func elements[T any](n *G.Node) []T { return memory.As[T](n.Value().(*tensor.Dense).Header.Raw) }
