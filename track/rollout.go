package track

import (
	"context"
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

// A rollout is one attempt at a path.
type rollout struct {
	visits []visit // the start, and then each step
	stop   env.Cause
	ranked []float64 // the prospects of the steps in rising order, which only conclude keeps
}

// A visit is where a step ended, with the episode's totals by then.
type visit struct {
	at         volume.Voxel
	pathVoxels int
	wallSum    float64
	prospect   float64 // the critic's value before the step, as a mean over the views
}

// attempt runs episodes side by side. Each has as many starts as views, which differ only in their symmetry.
func attempt(ctx context.Context, policy *agent.Policy, c *volume.Case, rules env.TrackingRules, starts []env.Start, views int, device graph.Device) (_ []rollout, err error) {
	if device == nil {
		device = graph.NewCPU(0)
		defer func() { err = errors.Join(err, device.Close()) }()
	}
	e, err := env.New([]*volume.Case{c}, rules, env.Options{Lanes: len(starts), Device: device})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	if err := e.Reset(starts...); err != nil {
		return nil, err
	}
	program, step, err := compileStep(policy, e, views, device)
	if err != nil {
		return nil, fmt.Errorf("the tracking step: %w", err)
	}
	defer func() { err = errors.Join(err, program.Close()) }()

	rollouts := make([]rollout, len(starts)/views)
	for i := range rollouts {
		rollouts[i].visits = []visit{{at: starts[i*views].Voxel}}
	}
	// A lane that has ended begins again by itself, and is ignored.
	for running := len(rollouts); running > 0; {
		if err := program.Run(ctx, 1); err != nil {
			return nil, err
		}
		var values []G.Value
		for _, n := range step.nodes() {
			values = append(values, n.Value())
		}
		if err := device.Fetch(values...); err != nil {
			return nil, err
		}
		for i := range rollouts {
			if r := &rollouts[i]; r.stop == env.Running {
				r.record(step, i, i*views)
				if rules.Open {
					r.conclude(rules)
				}
				if r.stop != env.Running {
					running--
				}
			}
		}
	}
	return rollouts, nil
}

func (r *rollout) record(step *outcome, index, lane int) {
	dense := func(n *G.Node) *tensor.Dense { return n.Value().(*tensor.Dense) }
	at := dense(step.Position).Int32s()[3*lane:]
	r.stop = env.Cause(dense(step.Cause).Int32s()[lane])
	r.visits = append(r.visits, visit{
		at: volume.Voxel{int(at[0]), int(at[1]), int(at[2])}, pathVoxels: int(dense(step.PathVoxels).Int32s()[lane]),
		wallSum:  float64(dense(step.WallSum).Float32s()[lane]),
		prospect: float64(dense(step.prospect).Float32s()[index]),
	})
}

// An outcome holds the nodes that the host reads after a step.
type outcome struct {
	*env.Step
	prospect *G.Node // one for each rollout
}

func (o *outcome) nodes() []*G.Node {
	return []*G.Node{o.Position, o.Cause, o.PathVoxels, o.WallSum, o.prospect}
}

func compileStep(policy *agent.Policy, e *env.Env, views int, device graph.Device) (*graph.Program, *outcome, error) {
	s := expr.In(G.NewGraph())
	batch, err := e.Nodes(s.Graph)
	if err != nil {
		return nil, nil, err
	}
	glimpse, err := batch.Glimpse()
	s.Check(err)
	out, err := policy.Network.Nodes(s.Graph).Forward(s.Of(e.Observe(glimpse, policy.Scaling)).Node)
	if s.Check(err); s.Err() != nil {
		return nil, nil, s.Err()
	}
	step, err := batch.Step(vote(s, s.Wrap(out.Mean), s.Wrap(glimpse.Symmetries), views, policy.Geometry.MaxStepVox).Node)
	if err != nil {
		return nil, nil, err
	}
	o := &outcome{step, s.Wrap(out.Value).Reshape(e.Lanes()/views, views).Sum(1).Div(views).Node}
	program, err := graph.Compile(s.Graph, graph.On(device), graph.Only(step.Writes...), graph.Keep(o.nodes()...), graph.Resident())
	return program, o, err
}

// candidate returns the rollout as one that is still to be examined.
func (r rollout) candidate(c *volume.Case, method Method, g env.Geometry, backward bool) *candidate {
	k := &candidate{method: method, backward: backward, stop: r.stop, sphereVox: g.PathRadiusVox}
	for i, v := range r.visits {
		if i == 0 || v.at != r.visits[i-1].at && c.Shape.Contains(v.at) {
			k.steps = append(k.steps, v.at.Point())
		}
	}
	return k
}
