package track

import (
	"context"
	"fmt"
	"slices"

	"github.com/clew/clew/env"
)

// auto picks a method by the mask, and says why. Its path is the same from both ends if any attempt joins them.
func (t Tracker) auto(ctx context.Context, tube *tube) (both [2]*candidate, why string, err error) {
	if !tube.lumen.Fused {
		why = "the mask is one clean tube"
		if len(tube.minimal.rest) > 0 {
			why = "the mask is a clean tube, and what the path leaves out of it only branches off"
		}
		return tube.minimal.bothWays(), why, nil
	}
	if t, err = t.withPolicy(); err != nil {
		return both, "", err
	}
	walks, err := t.walk(ctx, tube)
	if err != nil {
		return both, "", err
	}
	geodesic, err := tube.geodesic(ctx)
	if err != nil {
		return both, "", err
	}

	fused := fmt.Sprintf("a minimal path leaves out %.2g%% of the mask", 100*tube.minimal.leftOut())
	joining := slices.DeleteFunc(slices.Concat(walks[0], walks[1]), func(k *candidate) bool { return k.stop != env.Goal })
	if len(joining) > 0 {
		both = best(joining...).bothWays()
	} else {
		both = [2]*candidate{best(walks[0]...), best(walks[1]...)}
	}
	if both[0].improvesOn(tube.minimal, geodesic) && both[1].improvesOn(tube.minimal, geodesic) {
		return both, "loops are fused: " + fused, nil
	}
	if tube.minimal.isHalfOfRing() {
		return tube.minimal.bothWays(), "the mask is a ring, and this is one way round", nil
	}
	return geodesic.bothWays(), fused + ", but the policy does no better", nil
}

// improvesOn reports whether a policy's walk finds loops that the minimal path skips, and is no worse than the geodesic.
func (k *candidate) improvesOn(minimal, geodesic *candidate) bool {
	return k.explainsMoreThan(minimal) && (geodesic == minimal || k.fault() <= geodesic.fault())
}
