package route

import (
	"context"
	"fmt"
	"slices"

	"github.com/clew/clew/env"
)

// Auto picks a method by the mask, and says why. Its path is the same from both ends if any attempt joins them.
// It calls walk only if loops are fused.
func (t *Tube) Auto(ctx context.Context, walk func() ([2][]*Candidate, error)) (both [2]*Candidate, why string, err error) {
	if !t.Lumen.Fused {
		why = "the mask is one clean tube"
		if len(t.minimal.Rest) > 0 {
			why = "the mask is a clean tube, and what the path leaves out of it only branches off"
		}
		return t.minimal.BothWays(), why, nil
	}
	walks, err := walk()
	if err != nil {
		return both, "", err
	}
	geodesic, err := t.Geodesic(ctx)
	if err != nil {
		return both, "", err
	}

	fused := fmt.Sprintf("a minimal path leaves out %.2g%% of the mask", 100*t.minimal.leftOut())
	joining := slices.DeleteFunc(slices.Concat(walks[0], walks[1]), func(k *Candidate) bool { return k.Stop != env.Goal })
	if len(joining) > 0 {
		both = best(joining...).BothWays()
	} else {
		both = [2]*Candidate{best(walks[0]...), best(walks[1]...)}
	}
	if both[0].improvesOn(t.minimal, geodesic) && both[1].improvesOn(t.minimal, geodesic) {
		return both, "loops are fused: " + fused, nil
	}
	if t.minimal.IsHalfOfRing() {
		return t.minimal.BothWays(), "the mask is a ring, and this is one way round", nil
	}
	return geodesic.BothWays(), fused + ", but the policy does no better", nil
}

// improvesOn reports whether a policy's walk finds loops that the minimal path skips, and is no worse than the geodesic.
func (k *Candidate) improvesOn(minimal, geodesic *Candidate) bool {
	return k.explainsMoreThan(minimal) && (geodesic == minimal || k.fault() <= geodesic.fault())
}
