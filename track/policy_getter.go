package track

import (
	"github.com/clew/clew/agent"
	"github.com/clew/clew/track/internal/engine"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
)

type policyGetter struct{ walker *walker.Walker }

// NewPolicyGetter returns a Getter that follows a case's tube with a trained policy, under env.Exploring's rules.
// The case needs no mask unless the policy does. A seed starts one streamline, or none if it is outside the mask.
// Its forward half is the first attempt of [Tracker.Explore] from there.
func NewPolicyGetter(policy *agent.Policy, c *volume.Case) (Getter, error) {
	w, err := walker.Exploring(policy, c, 1)
	if err != nil {
		return nil, err
	}
	return policyGetter{w}, nil
}

func (g policyGetter) Grid() (volume.Shape, volume.Affine) { return g.walker.Grid() }

// sizes keeps the lanes few, because an idle one costs a pass of the network like any other.
func (policyGetter) sizes(gpu bool) sizes {
	if gpu {
		return sizes{chunk: 4096, lanes: 256, burst: walker.Burst, maxLengthMM: PolicyMaxLengthMM}
	}
	return sizes{chunk: 128, lanes: 8, burst: walker.Burst, maxLengthMM: PolicyMaxLengthMM, sharedCPU: true}
}

func (g policyGetter) Begin(seeds Seeds) (Beginnings, error) {
	if err := demand(seeds.Points.Graph(), g.sizes); err != nil {
		return Beginnings{}, err
	}
	b, err := g.walker.Begin(engine.Seeds(seeds))
	return Beginnings(b), err
}

func (g policyGetter) Advance(l Lanes) (Advance, error) {
	if err := demand(l.Points.Graph(), g.sizes); err != nil {
		return Advance{}, err
	}
	a, err := g.walker.Advance(engine.Lanes(l))
	return Advance(a), err
}
