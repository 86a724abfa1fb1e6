package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
)

// A Method is a way to find a path, by its name on the command line.
type Method string

const (
	// ByPolicy takes the mean action of a trained policy.
	ByPolicy Method = "policy"
	// ByGeodesic takes the cheapest way between the case's ends, where it is costly to be near the mask's boundary
	// or on a wall. It needs no training, gives a smooth path, and never leaves the mask.
	ByGeodesic Method = "geodesic"
	// ByRandom takes random actions under the tracking rules, which shows what chance alone scores.
	ByRandom Method = "random"
)

// Validate returns an error if there is no such method.
func (m Method) Validate() error {
	if m != ByPolicy && m != ByGeodesic && m != ByRandom {
		return fmt.Errorf("there is no method %q: use %s, %s or %s", string(m), ByPolicy, ByGeodesic, ByRandom)
	}
	return nil
}

// DefaultRollouts is the number of attempts that a policy makes at a path, unless a Tracker says otherwise.
// A later release may change it.
const DefaultRollouts = 8

// A Tracker is a method with what it needs.
type Tracker struct {
	Method Method        // ByPolicy if empty
	Policy *agent.Policy // for ByPolicy
	// Rollouts is the number of attempts that the policy makes at each path, from 1 to 12, or 0 for
	// DefaultRollouts. The first sees the case as it is, and each other takes the mean action over four symmetries of
	// the cube. The best is kept, judged without the truth.
	Rollouts int
	Seed     uint64       // for ByRandom
	Device   graph.Device // nil means the CPU, which ByGeodesic always uses
}

// Validate returns an error if the method or the number of rollouts is out of range.
func (t Tracker) Validate() error {
	return errors.Join(cmp.Or(t.Method, ByPolicy).Validate(),
		setting.Between("rollouts", cmp.Or(t.Rollouts, DefaultRollouts), 1, ops.Symmetries/voters))
}

// Follow tracks a case from its Start toward its End.
func (t Tracker) Follow(ctx context.Context, c *volume.Case) (Path, error) {
	return first(t.track(ctx, c, nil, false))
}

// Evaluate tracks a case from each end: first from Start, then from End.
func (t Tracker) Evaluate(ctx context.Context, c *volume.Case) ([]Path, error) {
	return t.track(ctx, c, nil, false, true)
}

// Explore tracks from a voxel with no goal, until the tube seems to end. Only a policy can. The case needs no mask
// unless the policy does.
func (t Tracker) Explore(ctx context.Context, c *volume.Case, from volume.Voxel) (Path, error) {
	return first(t.track(ctx, c, &from, false))
}

func (t Tracker) track(ctx context.Context, c *volume.Case, from *volume.Voxel, reversed ...bool) ([]Path, error) {
	switch err := t.Validate(); {
	case err != nil:
		return nil, err
	case c == nil || c.Seg == nil && from == nil:
		return nil, c.Validate() // which says what is missing
	case cmp.Or(t.Method, ByPolicy) == ByPolicy:
		return t.follow(ctx, c, from, reversed)
	case from != nil:
		return nil, fmt.Errorf("the %s method needs a mask and both ends", t.Method)
	case t.Method == ByGeodesic:
		return geodesic(ctx, c, reversed)
	}
	return wander(ctx, c, reversed, t.Seed, t.Device)
}

func startAtEnd(c *volume.Case, reversed bool) env.Start {
	if reversed {
		return env.Start{Voxel: c.End, Reversed: true}
	}
	return env.Start{Voxel: c.Start}
}

func first(paths []Path, err error) (Path, error) {
	if err != nil {
		return Path{}, err
	}
	return paths[0], nil
}
