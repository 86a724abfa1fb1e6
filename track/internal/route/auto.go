package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/clew/clew/env"
)

// Auto picks a path by the mask, and says why. Only if loops are fused does it call through, for a path from each end that
// minds them. It takes those unless they explain no more than the geodesic.
func (t *Tube) Auto(ctx context.Context, name string, through func() ([2]*Candidate, error)) (both [2]*Candidate, why string, err error) {
	if !t.Lumen.Fused {
		why = "the mask is one clean tube"
		if len(t.minimal.Rest) > 0 {
			why = "the mask is a clean tube, and what the path leaves out of it only branches off"
		}
		return t.plain().BothWays(), why, nil
	}
	if both, err = through(); err != nil {
		return both, "", err
	}
	fused := fmt.Sprintf("a minimal path leaves out %.2g%% of the mask", min(100*t.minimal.leftOut(), 99))
	// In a lumen far wider than the network knows, such as a colon full of stool, a search weaves and is uncertain. So an
	// uncertain one is taken only where the geodesic is plainly a shortcut.
	if k := both[0]; k.Searched && k.halves(t.minimal) && (len(k.Uncertain) == 0 || t.LooksFused()) {
		return both, "loops are fused: " + fused, nil
	}
	geodesic, err := t.Geodesic(ctx)
	switch {
	case err != nil:
		return both, "", err
	case both[0].Walked && both[0].improvesOn(t.minimal, geodesic) && both[1].improvesOn(t.minimal, geodesic):
		return both, "loops are fused: " + fused, nil
	case t.minimal.IsHalfOfRing():
		return t.plain().BothWays(), "the mask is a ring, and this is one way round", nil
	}
	return geodesic.BothWays(), fmt.Sprintf("%s, but the %s does no better", fused, name), nil
}

// Joining returns the best of all the walks that join the ends, both ways, or failing that the best from each end.
func Joining(walks [2][]*Candidate) [2]*Candidate {
	joining := slices.DeleteFunc(slices.Concat(walks[0], walks[1]), func(k *Candidate) bool { return k.Stop != env.Goal })
	if len(joining) > 0 {
		return best(joining...).BothWays()
	}
	return [2]*Candidate{best(walks[0]...), best(walks[1]...)}
}

// halves reports whether a search, with its other stretches, takes in half of what the minimal path leaves out.
func (k *Candidate) halves(minimal *Candidate) bool {
	all := *k
	if len(k.Stretches) > 0 {
		all.Rest = k.Lumen.Rest(slices.Concat(k.Line, slices.Concat(k.Stretches...)))
	}
	return !k.isOtherWayRound(minimal) && all.leftOut() < minimal.leftOut()/2
}

// improvesOn reports whether a policy's walk finds loops that the minimal path skips, and is no worse than the geodesic.
func (k *Candidate) improvesOn(minimal, geodesic *Candidate) bool {
	return k.explainsMoreThan(minimal) && (geodesic == minimal || k.fault() <= geodesic.fault())
}
