package track

import (
	"cmp"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track/internal/lumen"
)

// skips reports whether a part that it passes by may be tube that it should have followed. Where loops are fused, even one that
// looks like a branch may be.
func (k *candidate) skips(part lumen.Part) bool { return k.lumen.Fused || part.Shape != lumen.Branch }

// leftOut returns the share of the mask that it skips.
func (k *candidate) leftOut() (share float64) {
	for _, part := range k.rest {
		if k.skips(part) {
			share += part.Share
		}
	}
	return share
}

// fault ranks candidates with no truth, the least first. It is in shares of the tube.
func (k *candidate) fault() float64 {
	const perPlace, perBending, fallingShort = 0.02, 0.005, 0.25
	fault := k.leftOut() + perPlace*float64(len(k.cuts)+len(k.crossings)+len(k.lumen.Exits(k.line)))
	if k.stop != env.Goal {
		fault += fallingShort
	}
	if len(k.partings) > 0 {
		fault += perPlace
	}
	return fault + perBending*k.bending
}

// best returns the first of the candidates with the least fault.
func best(candidates ...*candidate) *candidate {
	return slices.MinFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.fault(), b.fault()) })
}

// weaves reports whether it goes to and fro in a lumen much wider than itself, as a policy does until it has covered that.
// A way that an attempt from the other end repeats is no such wandering.
func (k *candidate) weaves(minimal *candidate) bool {
	// Paths through fused loops are under 0.1 adrift, and those that weave through a colon over 0.25. The more that the minimal
	// path explains, the less is there to gain by leaving it.
	mostAdrift := min(0.15, minimal.leftOut()/4)
	isConfirmed := k.method == ByPolicy && len(k.partings) == 0
	return !isConfirmed && k.lumen.Adrift(k.line) > mostAdrift
}

// straightened returns the candidate or, if it weaves, what is left when it is centred by the mask alone.
func (k *candidate) straightened(t *tube) *candidate {
	if !k.lumen.Fused || !k.weaves(t.minimal) {
		return k
	}
	plain := *k
	plain.examine(t.Case, t.minimal.lumen)
	plain.partings = nil
	for _, i := range k.partings {
		nearest, _ := plain.line.Nearest(k.line[i])
		plain.partings = append(plain.partings, nearest)
	}
	plain.partings = plain.lumen.Spaced(plain.line, plain.partings)
	return &plain
}

// explainsMoreThan reports whether it takes in a good part of what the minimal path leaves out, and not by weaving.
func (k *candidate) explainsMoreThan(minimal *candidate) bool {
	const leastGain = 0.15
	if minimal.isHalfOfRing() && k.leftOut() > 0 {
		return false // it is only the other way round
	}
	return k.leftOut() < (1-leastGain)*minimal.leftOut() && !k.weaves(minimal)
}

// isHalfOfRing reports whether all that it leaves out is a tube that joins its ends.
func (k *candidate) isHalfOfRing() bool { return len(k.rest) == 1 && k.rest[0].Shape == lumen.Ring }
