package env

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops/expr"
)

// A Runner drives an Env with plain slices, for a learner that is not a Gorgonia graph.
// The slices it returns are its own, and its next call overwrites them. A step allocates nothing.
type Runner struct {
	env     *Env
	actions []float32

	step, first, final *query
	stepNodes          *Step
	result             *Result // nil before the first step
}

// A Result is the outcome of a step, with an entry for each lane. It holds the values of a Step's nodes.
type Result struct {
	// Observation is what the lanes see next, after any reset, as (N, channels, D, H, W) in C order.
	Observation []float32

	Reward                []float32            // the sum of the Terms
	Terms                 map[string][]float32 // the parts of the reward, by name
	Terminated, Truncated []bool               // the episode ended by the rules, or was cut short; never both
	Cause                 []Cause              // Running unless it ended

	Position   [][3]int32 // (z, y, x), before any reset; it may be outside the case
	PathVoxels []int32    // the size of the path mask
	Dice       []float32  // of the path mask and the case's mask

	Steps []int32 // those of the episode so far
	// Return, WallSum and LengthMM add up the rewards of those steps, the largest wall value on each, and their lengths.
	Return, WallSum, LengthMM []float32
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
	r.stepNodes = s
	results := []*G.Node{s.Reward, s.Terminated, s.Truncated, s.Cause, s.Position, s.PathVoxels, s.Dice, s.Steps, s.Return, s.WallSum, s.LengthMM}
	for _, name := range slices.Sorted(maps.Keys(s.Terms)) {
		results = append(results, s.Terms[name])
	}

	// The step stores only the final glimpse, so the final observation costs nothing until it is asked for.
	later, stored, writes := expr.In(G.NewGraph()), s.Final, s.Writes
	for _, part := range stored.Parts() {
		kept := tensor.New(tensor.Of((*part).Dtype()), tensor.WithShape((*part).Shape()...))
		writes = append(writes, n.State("final glimpse", kept).Assign(n.Wrap(*part)).Node)
		*part = later.Input("final glimpse", kept).Node
	}
	if r.step, err = e.newQuery(n.glimpse(), results, writes); err != nil {
		return nil, err
	}
	if r.final, err = e.newQuery(stored, nil, nil); err != nil {
		return nil, err
	}

	n = e.newNodes(G.NewGraph())
	counts, err := n.path.Counts()
	if err != nil {
		return nil, err
	}
	if r.first, err = e.newQuery(n.glimpse(), []*G.Node{counts.Voxels}, nil); err != nil {
		return nil, err
	}
	return r, nil
}

// A Beginning is the outcome of a reset, with an entry for each lane.
type Beginning struct {
	Observation []float32 // as in Result
	PathVoxels  []int32   // the size of the path mask, which holds the start and its tail
}

// Reset is Env.Reset, and returns what the lanes see first.
func (r *Runner) Reset(starts ...Start) (Beginning, error) {
	if err := r.env.Reset(starts...); err != nil {
		return Beginning{}, err
	}
	observation, err := r.first.run()
	if err != nil {
		return Beginning{}, err
	}
	return Beginning{observation, elements[int32](r.first.results[1])}, nil
}

// Step takes three numbers for each lane, as Batch.Step does.
func (r *Runner) Step(actions []float32) (*Result, error) {
	if len(actions) != len(r.actions) {
		return nil, fmt.Errorf("got %d numbers as actions, want 3 for each of %d lanes", len(actions), r.env.lanes)
	}
	copy(r.actions, actions)
	observation, err := r.step.run()
	if err != nil {
		return nil, err
	}
	if s := r.stepNodes; r.result == nil {
		r.result = &Result{
			Observation: observation,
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
	return r.result, nil
}

// FinalObservation returns what the lanes saw after the last step's move and before any reset: the
// observation to bootstrap a truncated episode from.
func (r *Runner) FinalObservation() ([]float32, error) {
	if r.result == nil {
		return nil, errors.New("there is no final observation before the first step")
	}
	return r.final.run()
}
