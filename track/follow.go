package track

import (
	"cmp"
	"context"
	"fmt"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
)

// voters is the number of views of the case that share a rollout.
const voters = 4

// symmetryStride is prime to the number of symmetries, so that successive views get different turns and mirrors.
const symmetryStride = 13

// follow returns a path for each direction: between the case's ends, or else open-ended from a voxel.
func (t Tracker) follow(ctx context.Context, c *volume.Case, from *volume.Voxel, reversed []bool) ([]Path, error) {
	policy := t.Policy
	if err := checkPolicy(policy, c); err != nil {
		return nil, err
	}
	rules, rollouts := env.Tracking(policy.Geometry), cmp.Or(t.Rollouts, DefaultRollouts)
	views := 1
	if rollouts > 1 {
		views = voters
	}
	if from != nil {
		rules = env.Exploring(policy.Geometry)
		rules.WallLimit = 1 // never passed: the critic tells a wall from the edge of a gas pocket, which the wall map cannot
	}
	var starts []env.Start
	for _, back := range reversed {
		s := startAtEnd(c, back)
		if from != nil {
			s.Voxel = *from
		}
		for i := range rollouts * views {
			if i >= views {
				s.Symmetry = symmetryStride * i % ops.Symmetries
			}
			starts = append(starts, s)
		}
	}

	attempts, err := attempt(ctx, policy, policy.Rescaled(c), rules, starts, views, t.Device)
	if err != nil {
		return nil, err
	}
	paths := make([]Path, len(reversed))
	for i := range paths {
		paths[i] = best(c, attempts[i*rollouts:][:rollouts]).path(c, reversed[i])
	}
	return paths, nil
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
