package track

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clew/clew/track/internal/route"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
)

// A Method is a way to find a path, by its name on the command line.
type Method string

const (
	// ByAuto is ByGeodesic where the mask is a clean tube, and BySearch where loops are fused in it, or ByPolicy if the
	// Tracker has a Policy. With no mask and no Policy, its paths are Traced.
	ByAuto Method = "auto"
	// BySearch finds the tube's axis all through the mask with a built-in network, and takes the route between the ends that
	// goes once along all of it.
	BySearch Method = "search"
	// ByPolicy takes the mean action of a trained policy.
	ByPolicy Method = "policy"
	// ByGeodesic takes the minimal path between the case's ends, where it is costly to be near the mask's boundary
	// or, in a fused mask, on a wall. It needs no training, and never leaves the mask.
	ByGeodesic Method = "geodesic"
	// ByRandom takes random actions under the tracking rules, which shows what chance alone scores.
	ByRandom Method = "random"
)

// Given is the method of a path that another program found, which [Judge] scores, or of a user's [Curve]. No Tracker has it.
const Given Method = "given"

// Traced is the method of a path that ByAuto finds in a case with no mask, by fitting cylinders to the image. No Tracker has it.
const Traced Method = "traced"

// A finding is a method's path from the start, and its path from the end.
type finding struct {
	both [2]*route.Candidate
	used Method
	why  string
}

// asked is why any method but ByAuto is used.
const asked = "it was asked for"

type methodEntry struct {
	name       Method
	usesPolicy bool
	find       func(Tracker, context.Context, *route.Tube) (finding, error)
}

var methods = []methodEntry{
	{ByAuto, true, Tracker.byAuto},
	{BySearch, false, Tracker.bySearch},
	{ByPolicy, true, Tracker.byPolicy},
	{ByGeodesic, false, Tracker.byGeodesic},
	{ByRandom, false, Tracker.byRandom},
}

// entry returns the method's row of the table, or an empty one.
func (m Method) entry() methodEntry {
	if i := slices.IndexFunc(methods, func(e methodEntry) bool { return e.name == m }); i >= 0 {
		return methods[i]
	}
	return methodEntry{}
}

// Methods returns the name of every method.
func Methods() (names []string) {
	for _, m := range methods {
		names = append(names, string(m.name))
	}
	return names
}

// Validate returns an error if there is no such method.
func (m Method) Validate() error {
	if m.entry().find == nil {
		return fmt.Errorf("there is no method %q: use one of %s", string(m), strings.Join(Methods(), ", "))
	}
	return nil
}

// UsesPolicy reports whether the method may run a policy. Only such a one can track with no goal.
func (m Method) UsesPolicy() bool { return m.entry().usesPolicy }

func (t Tracker) byAuto(ctx context.Context, tube *route.Tube) (f finding, err error) {
	f.used = BySearch
	through := func() ([2]*route.Candidate, error) { return tube.Search(ctx, t.Device) }
	if t.Policy != nil {
		f.used, through = ByPolicy, func() (both [2]*route.Candidate, err error) {
			if tube.IsGuided() {
				return t.walkLegs(ctx, tube, t.policyWalker)
			}
			walks, err := t.walk(ctx, tube)
			if err != nil {
				return both, err
			}
			return route.Joining(walks), nil
		}
	}
	if f.both, f.why, err = tube.Auto(ctx, string(f.used), through); err == nil && !f.both[0].Walked && !f.both[0].Searched {
		f.used = ByGeodesic
	}
	return f, err
}

func (t Tracker) bySearch(ctx context.Context, tube *route.Tube) (finding, error) {
	both, err := tube.Search(ctx, t.Device)
	return finding{both, BySearch, asked}, err
}

func (t Tracker) byPolicy(ctx context.Context, tube *route.Tube) (finding, error) {
	if tube.IsGuided() {
		both, err := t.walkLegs(ctx, tube, t.policyWalker)
		return finding{both, ByPolicy, asked}, err
	}
	walks, err := t.walk(ctx, tube)
	if err != nil {
		return finding{}, err
	}
	return finding{tube.BestOf(walks), ByPolicy, asked}, nil
}

func (Tracker) byGeodesic(ctx context.Context, tube *route.Tube) (finding, error) {
	k, err := tube.Geodesic(ctx)
	if err != nil {
		return finding{}, err
	}
	return finding{k.BothWays(), ByGeodesic, asked}, nil
}

func (t Tracker) byRandom(ctx context.Context, tube *route.Tube) (finding, error) {
	if tube.IsGuided() {
		both, err := t.walkLegs(ctx, tube, func(c *volume.Case) (*walker.Walker, error) { return walker.AtRandom(c, t.Seed), nil })
		return finding{both, ByRandom, asked}, err
	}
	walks, err := tube.Walks(ctx, walker.AtRandom(tube.Case, t.Seed), t.Device)
	if err != nil {
		return finding{}, err
	}
	return finding{[2]*route.Candidate{walks[0][0], walks[1][0]}, ByRandom, asked}, nil
}

// walk returns the policy's attempts from the start, and those from the end.
func (t Tracker) walk(ctx context.Context, tube *route.Tube) (walks [2][]*route.Candidate, err error) {
	w, err := t.policyWalker(tube.Case)
	if err != nil {
		return walks, err
	}
	return tube.Walks(ctx, w, t.Device)
}

func (t Tracker) policyWalker(c *volume.Case) (*walker.Walker, error) {
	policy, err := t.policy()
	if err != nil {
		return nil, err
	}
	return walker.Between(policy, c, t.rollouts())
}

func (t Tracker) walkLegs(ctx context.Context, tube *route.Tube, walkerOf func(*volume.Case) (*walker.Walker, error)) (both [2]*route.Candidate, err error) {
	k, err := tube.WalkLegs(ctx, walkerOf, t.Device)
	if err != nil {
		return both, err
	}
	return k.BothWays(), nil
}
