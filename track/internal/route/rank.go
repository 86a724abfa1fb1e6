package route

import (
	"cmp"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track/internal/lumen"
)

// Skips reports whether a part that it passes by may be tube that it should have followed. Where loops are fused, even one that
// looks like a branch may be.
func (k *Candidate) Skips(part lumen.Part) bool { return k.Lumen.Fused || part.Shape != lumen.Branch }

// leftOut returns the share of the mask that it skips.
func (k *Candidate) leftOut() (share float64) {
	for _, part := range k.Rest {
		if k.Skips(part) {
			share += part.Share
		}
	}
	return share
}

// fault ranks candidates with no truth, the least first. It is in shares of the tube.
func (k *Candidate) fault() float64 {
	const perPlace, perBending, fallingShort = 0.02, 0.005, 0.25
	fault := k.leftOut() + perPlace*float64(len(k.Cuts)+len(k.Crossings)+len(k.Lumen.Exits(k.Line)))
	if k.Stop != env.Goal {
		fault += fallingShort
	}
	if len(k.Partings) > 0 {
		fault += perPlace
	}
	return fault + perBending*k.bending
}

// best returns the first of the candidates with the least fault.
func best(candidates ...*Candidate) *Candidate {
	return slices.MinFunc(candidates, func(a, b *Candidate) int { return cmp.Compare(a.fault(), b.fault()) })
}

// weaves reports whether it goes to and fro in a lumen much wider than itself, as a policy does until it has covered that.
// A way that an attempt from the other end repeats is no such wandering.
func (k *Candidate) weaves(minimal *Candidate) bool {
	// Paths through fused loops are under 0.1 adrift, and those that weave through a colon over 0.25. The more that the minimal
	// path explains, the less is there to gain by leaving it.
	mostAdrift := min(0.15, minimal.leftOut()/4)
	isConfirmed := k.Walked && len(k.Partings) == 0
	return !isConfirmed && k.Lumen.Adrift(k.Line) > mostAdrift
}

// straightened returns the candidate or, if it weaves, what is left when it is centred by the mask alone.
func (k *Candidate) straightened(t *Tube) *Candidate {
	if !k.Lumen.Fused || !k.weaves(t.minimal) {
		return k
	}
	plain := *k
	plain.Examine(t.Case, t.minimal.Lumen)
	plain.Partings = nil
	for _, i := range k.Partings {
		nearest, _ := plain.Line.Nearest(k.Line[i])
		plain.Partings = append(plain.Partings, nearest)
	}
	plain.Partings = plain.Lumen.Spaced(plain.Line, plain.Partings)
	return &plain
}

// explainsMoreThan reports whether it takes in a good part of what the minimal path leaves out, and not by weaving.
func (k *Candidate) explainsMoreThan(minimal *Candidate) bool {
	const leastGain = 0.15
	return !k.isOtherWayRound(minimal) && k.leftOut() < (1-leastGain)*minimal.leftOut() && !k.weaves(minimal)
}

// isOtherWayRound reports whether the minimal path is half of a ring, and this leaves out something too.
func (k *Candidate) isOtherWayRound(minimal *Candidate) bool {
	return minimal.IsHalfOfRing() && k.leftOut() > 0
}

// IsHalfOfRing reports whether all that it leaves out is a tube that joins its ends.
func (k *Candidate) IsHalfOfRing() bool { return len(k.Rest) == 1 && k.Rest[0].Shape == lumen.Ring }
