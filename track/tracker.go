package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/track/internal/route"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

// DefaultRollouts is the number of attempts that a policy makes at a path, unless a Tracker says otherwise.
// A later release may change it.
const DefaultRollouts = 8

// MaxRollouts is the most attempts, beyond which they would share symmetries.
const MaxRollouts = walker.MaxAttempts

// A Tracker is a method with what it needs.
type Tracker struct {
	Method Method        // if empty, ByPolicy when there is a Policy and ByAuto when there is none
	Policy *agent.Policy // for ByPolicy; ByAuto takes it for fused loops, in place of BySearch
	// Rollouts is the number of attempts that the policy makes from each end, from 1 to MaxRollouts, or 0 for
	// DefaultRollouts. The first sees the case as it is, and each other takes the mean action over four symmetries of
	// the cube, as all do with no goal. The best is kept, judged without the truth.
	Rollouts int
	Seed     uint64       // for ByRandom
	Device   graph.Device // nil means the CPU, which ByGeodesic always uses
}

// Validate returns an error if the method or the number of rollouts is out of range.
func (t Tracker) Validate() error {
	return errors.Join(t.Name().Validate(),
		setting.Between("rollouts", t.rollouts(), 1, MaxRollouts))
}

// Name returns the Method, or the one that an empty Method stands for.
func (t Tracker) Name() Method {
	if t.Policy != nil {
		return cmp.Or(t.Method, ByPolicy)
	}
	return cmp.Or(t.Method, ByAuto)
}

func (t Tracker) rollouts() int { return cmp.Or(t.Rollouts, DefaultRollouts) }

// traces reports whether a path with no mask is Traced.
func (t Tracker) traces() bool { return t.Policy == nil && t.Name() == ByAuto }

func (t Tracker) policy() (*agent.Policy, error) {
	if t.traces() {
		return agent.BuiltIn()
	}
	return t.Policy, nil
}

// Follow tracks a case from its Start toward its End. The verdict needs the other direction too, so it takes as long as
// [Tracker.Evaluate].
func (t Tracker) Follow(ctx context.Context, c *volume.Case) (Path, error) {
	return t.FollowVia(ctx, c, nil)
}

// MaxVia is the most points that a path can be made to pass through.
const MaxVia = 1000

// FollowVia is [Tracker.Follow] through some points in turn, which are among those of the path. Each must be within 15 mm of the mask.
// The path always reaches the end: a leg that the method cannot find is a minimal path.
func (t Tracker) FollowVia(ctx context.Context, c *volume.Case, via []volume.World) (Path, error) {
	if len(via) > MaxVia {
		return Path{}, fmt.Errorf("there are %d via points, and the limit is %d; a whole curve can be measured as it is", len(via), MaxVia)
	}
	f, err := t.find(ctx, c, via...)
	if err != nil {
		return Path{}, err
	}
	return pathOf(f.both[0], c, f.used, f.why), nil
}

// Evaluate tracks a case from each end: first from Start, then from End.
func (t Tracker) Evaluate(ctx context.Context, c *volume.Case) ([]Path, error) {
	f, err := t.find(ctx, c)
	if err != nil {
		return nil, err
	}
	return []Path{pathOf(f.both[0], c, f.used, f.why), pathOf(f.both[1], c, f.used, f.why)}, nil
}

// Score returns the means over the paths of [Tracker.Evaluate]. They convert to a train.Score.
func (t Tracker) Score(ctx context.Context, c *volume.Case) (score.Summary, error) {
	paths, err := t.Evaluate(ctx, c)
	if err != nil {
		return score.Summary{}, err
	}
	return score.Summarize(paths[0].Metrics, paths[1].Metrics), nil
}

func (t Tracker) find(ctx context.Context, c *volume.Case, via ...volume.World) (finding, error) {
	if err := t.Validate(); err != nil {
		return finding{}, err
	}
	tube, err := route.NewTube(ctx, c)
	if err == nil && len(via) > 0 {
		tube, err = tube.Through(ctx, via)
	}
	if err != nil {
		return finding{}, err
	}
	return t.Name().entry().find(t, ctx, tube)
}

// Explore tracks from a voxel with no goal, until the tube seems to end. ByAuto takes a policy, by default the built-in one,
// but with neither a Policy nor a mask the path is [Traced]. A policy's case needs no mask unless the policy does.
// Its first attempt is the forward half of a streamline from that seed.
func (t Tracker) Explore(ctx context.Context, c *volume.Case, from volume.Voxel) (p Path, err error) {
	if err := t.Validate(); err != nil {
		return p, err
	}
	if !t.Name().UsesPolicy() {
		return p, fmt.Errorf("the %s method needs a mask and both ends", t.Name())
	}
	if c != nil && c.Seg == nil && t.traces() {
		k, err := route.Trace(ctx, c, from)
		if err != nil {
			return p, err
		}
		return pathOf(k, c, Traced, "there is no mask"), nil
	}
	policy, err := t.policy()
	if err != nil {
		return p, err
	}
	w, err := walker.Exploring(policy, c, t.rollouts())
	if err != nil {
		return p, err
	}
	k, err := route.Explore(ctx, c, w, t.Device, from)
	if err != nil {
		return p, err
	}
	if t.Name() == ByAuto {
		return pathOf(k, c, ByPolicy, "there is no other end to reach"), nil
	}
	return pathOf(k, c, ByPolicy, asked), nil
}
