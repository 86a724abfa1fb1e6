package track

import (
	"cmp"
	"context"
	"fmt"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/volume"
)

// voters is the number of views of the case that share a rollout.
const voters = 4

// symmetryStride is prime to the number of symmetries, so that successive views get different turns and mirrors.
const symmetryStride = 13

// walk returns the policy's attempts from the start, and those from the end. Each has been compared with the other end's.
func (t Tracker) walk(ctx context.Context, tube *tube) (walks [2][]*candidate, err error) {
	if err := checkPolicy(t.Policy, tube.Case); err != nil {
		return walks, err
	}
	rollouts, err := t.rollouts(ctx, tube.Case, env.Tracking(t.Policy.Geometry), startAtEnd(tube.Case, false), startAtEnd(tube.Case, true))
	if err != nil {
		return walks, err
	}
	all := make([]*candidate, len(rollouts))
	parallel.Ranges(len(all), func(lo, hi int) {
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			all[i] = rollouts[i].candidate(tube.Case, ByPolicy, t.Policy.Geometry, i >= len(all)/2).examine(tube.Case, tube.lumen)
		}
	})
	if err := ctx.Err(); err != nil {
		return walks, err
	}
	walks = [2][]*candidate{all[:len(all)/2], all[len(all)/2:]}
	parallel.Ranges(2, func(lo, hi int) {
		for end := lo; end < hi; end++ {
			for _, k := range walks[end] {
				k.compare(walks[1-end])
			}
		}
	})
	return walks, nil
}

// compare finds where the attempts from the other end differ.
func (k *candidate) compare(others []*candidate) {
	var lines []curve.Curve
	for _, other := range others {
		lines = append(lines, other.line)
	}
	k.partings = k.lumen.Partings(k.line, lines)
}

// explore returns the best of the policy's attempts from a voxel, with no goal.
func (t Tracker) explore(ctx context.Context, c *volume.Case, from volume.Voxel) (*candidate, error) {
	if err := checkPolicy(t.Policy, c); err != nil {
		return nil, err
	}
	if err := checkRoom(c); err != nil {
		return nil, err
	}
	rules := env.Exploring(t.Policy.Geometry)
	rules.WallLimit = 1 // never passed: the critic tells a wall from the edge of a gas pocket, which the wall map cannot
	rollouts, err := t.rollouts(ctx, c, rules, env.Start{Voxel: from})
	if err != nil {
		return nil, err
	}
	k := farthest(c, rollouts).candidate(c, ByPolicy, t.Policy.Geometry, false)
	if k.open = true; c.Seg == nil {
		return k.examine(c, lumen.Along(onUnitScale(c), k.steps)), nil
	}
	tube, err := newTube(ctx, c)
	if err != nil {
		return nil, err
	}
	return k.examine(c, tube.lumen), nil
}

// rollouts returns all the attempts from the first start, and then those from the next.
func (t Tracker) rollouts(ctx context.Context, c *volume.Case, rules env.TrackingRules, from ...env.Start) ([]rollout, error) {
	attempts, views := cmp.Or(t.Rollouts, DefaultRollouts), 1
	if attempts > 1 {
		views = voters
	}
	var starts []env.Start
	for _, s := range from {
		for i := range attempts * views {
			if i >= views {
				s.Symmetry = symmetryStride * i % ops.Symmetries
			}
			starts = append(starts, s)
		}
	}
	return attempt(ctx, t.Policy, t.Policy.Rescaled(c), rules, starts, views, t.Device)
}

// checkPolicy returns an error unless the policy is valid, and has any mask that it needs in the case.
func checkPolicy(policy *agent.Policy, c *volume.Case) error {
	if err := policy.Validate(); err != nil {
		return err
	}
	if c != nil && c.Seg == nil && policy.NeedsMask() {
		return fmt.Errorf("case %s has no mask, and this policy reads one", c.Name)
	}
	return nil
}
