package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
)

// DefaultRollouts is the number of attempts that a policy makes at a path, unless a Tracker says otherwise.
// A later release may change it.
const DefaultRollouts = 8

// A Tracker is a method with what it needs.
type Tracker struct {
	Method Method        // if empty, ByPolicy when there is a Policy and ByAuto when there is none
	Policy *agent.Policy // for ByPolicy, and for ByAuto, where nil means the built-in one
	// Rollouts is the number of attempts that the policy makes from each end, from 1 to 12, or 0 for
	// DefaultRollouts. The first sees the case as it is, and each other takes the mean action over four symmetries of
	// the cube, as all do with no goal. The best is kept, judged without the truth.
	Rollouts int
	Seed     uint64       // for ByRandom
	Device   graph.Device // nil means the CPU, which ByGeodesic always uses
}

// Validate returns an error if the method or the number of rollouts is out of range.
func (t Tracker) Validate() error {
	return errors.Join(t.method().Validate(),
		setting.Between("rollouts", t.rollouts(), 1, walker.MaxAttempts))
}

func (t Tracker) method() Method {
	if t.Policy != nil {
		return cmp.Or(t.Method, ByPolicy)
	}
	return cmp.Or(t.Method, ByAuto)
}

// Follow tracks a case from its Start toward its End. The verdict needs the other direction too, so it takes as long as
// [Tracker.Evaluate].
func (t Tracker) Follow(ctx context.Context, c *volume.Case) (Path, error) {
	both, why, err := t.track(ctx, c)
	if err != nil {
		return Path{}, err
	}
	return both[0].path(c, why), nil
}

// Evaluate tracks a case from each end: first from Start, then from End.
func (t Tracker) Evaluate(ctx context.Context, c *volume.Case) ([]Path, error) {
	both, why, err := t.track(ctx, c)
	if err != nil {
		return nil, err
	}
	return []Path{both[0].path(c, why), both[1].path(c, why)}, nil
}

// Explore tracks from a voxel with no goal, until the tube seems to end. Only a policy can, so ByAuto takes one. The case
// needs no mask unless the policy does.
func (t Tracker) Explore(ctx context.Context, c *volume.Case, from volume.Voxel) (p Path, err error) {
	if err := t.Validate(); err != nil {
		return p, err
	}
	why := asked
	switch method := t.method(); {
	case c == nil:
		return p, c.Validate() // which says so
	case method == ByAuto:
		why = "there is no other end to reach"
		if t, err = t.withPolicy(); err != nil {
			return p, err
		}
	case method != ByPolicy:
		return p, fmt.Errorf("the %s method needs a mask and both ends", method)
	}
	k, err := t.explore(ctx, c, from)
	if err != nil {
		return p, err
	}
	return k.path(c, why), nil
}

// asked is why any method but ByAuto is used.
const asked = "it was asked for"

// track returns the path from the start and the one from the end.
func (t Tracker) track(ctx context.Context, c *volume.Case) (both [2]*candidate, why string, err error) {
	if err := t.Validate(); err != nil {
		return both, "", err
	}
	tube, err := newTube(ctx, c)
	if err != nil {
		return both, "", err
	}
	switch t.method() {
	case ByAuto:
		return t.auto(ctx, tube)
	case ByPolicy:
		walks, err := t.walk(ctx, tube)
		if err != nil {
			return both, "", err
		}
		return [2]*candidate{best(walks[0]...).straightened(tube), best(walks[1]...).straightened(tube)}, asked, nil
	case ByGeodesic:
		k, err := tube.geodesic(ctx)
		if err != nil {
			return both, "", err
		}
		return k.bothWays(), asked, nil
	}
	walks, err := tube.walks(ctx, walker.AtRandom(c, t.Seed), ByRandom, t.Device)
	if err != nil {
		return both, "", err
	}
	return [2]*candidate{walks[0][0], walks[1][0]}, asked, nil
}

func (t Tracker) withPolicy() (_ Tracker, err error) {
	if t.Policy == nil {
		t.Policy, err = agent.BuiltIn()
	}
	return t, err
}
