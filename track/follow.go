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
	"github.com/clew/clew/internal/expr"
	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

// A Path is one tracked episode. One that stops short of the goal is no error: Stop says why.
type Path struct {
	// Points are the voxels that the agent stood on, from the end it began at.
	Points []volume.Point
	// Reversed is set if it ran from the case's End to its Start.
	Reversed bool
	Stop     env.Cause
	Metrics  score.Metrics
}

// World returns the points in millimetres.
func (p Path) World(a volume.Affine) []volume.World {
	points := make([]volume.World, len(p.Points))
	for i, point := range p.Points {
		points[i] = a.ToWorld(point)
	}
	return points
}

// Follow tracks a case from its Start toward its End, taking the mean of the policy at every step.
// With a nil device it uses the CPU.
func Follow(ctx context.Context, policy *agent.Policy, c *volume.Case, device graph.Device) (Path, error) {
	paths, err := follow(ctx, policy, c, []bool{false}, device)
	if err != nil {
		return Path{}, err
	}
	return paths[0], nil
}

// Evaluate tracks a case from each end: first from Start, then from End.
func Evaluate(ctx context.Context, policy *agent.Policy, c *volume.Case, device graph.Device) ([]Path, error) {
	return follow(ctx, policy, c, []bool{false, true}, device)
}

func follow(ctx context.Context, policy *agent.Policy, c *volume.Case, reversed []bool, device graph.Device) (_ []Path, err error) {
	if err := policy.Validate(); err != nil {
		return nil, err
	}
	if device == nil {
		device = graph.NewCPU(0)
		defer func() { err = errors.Join(err, device.Close()) }()
	}
	e, err := env.New([]*volume.Case{c}, env.Tracking(policy.Geometry), env.Options{Lanes: len(reversed), Device: device})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	paths, starts := make([]Path, len(reversed)), make([]env.Start, len(reversed))
	for i := range starts {
		if starts[i] = (env.Start{Voxel: c.Start}); reversed[i] {
			starts[i] = env.Start{Voxel: c.End, Reversed: true}
		}
		paths[i] = Path{Points: []volume.Point{starts[i].Voxel.Point()}, Reversed: reversed[i]}
	}
	if err := e.Reset(starts...); err != nil {
		return nil, err
	}
	program, step, err := compileStep(policy, e, device)
	if err != nil {
		return nil, fmt.Errorf("the tracking step: %w", err)
	}
	defer program.Close()

	// A lane that has ended begins again by itself, and is ignored.
	for running := len(paths); running > 0; {
		if err := program.Run(ctx, 1); err != nil {
			return nil, err
		}
		if err := device.Fetch(step.Position.Value(), step.Cause.Value(), step.Dice.Value()); err != nil {
			return nil, err
		}
		positions, causes := dense(step.Position).Int32s(), dense(step.Cause).Int32s()
		for lane := range paths {
			p := &paths[lane]
			if p.Stop != env.Running {
				continue
			}
			at := volume.Point{float64(positions[3*lane]), float64(positions[3*lane+1]), float64(positions[3*lane+2])}
			if at != p.Points[len(p.Points)-1] && c.Shape.Contains(at.Voxel()) {
				p.Points = append(p.Points, at)
			}
			if p.Stop = env.Cause(causes[lane]); p.Stop != env.Running {
				running--
				p.Metrics = score.Measure(c, score.Episode{
					Path: p.Points, Reversed: p.Reversed, ReachedGoal: p.Stop == env.Goal, Dice: float64(dense(step.Dice).Float32s()[lane]),
				})
			}
		}
	}
	return paths, nil
}

func compileStep(policy *agent.Policy, e *env.Env, device graph.Device) (*graph.Program, *env.Step, error) {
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
	step, err := batch.Step(out.Mean)
	if err != nil {
		return nil, nil, err
	}
	program, err := graph.Compile(s.Graph, graph.On(device), graph.Only(step.Writes...), graph.Keep(step.Position, step.Cause, step.Dice),
		graph.Resident())
	return program, step, err
}

func dense(n *G.Node) *tensor.Dense { return n.Value().(*tensor.Dense) }
