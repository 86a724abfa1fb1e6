//go:build !noasm

package acceptance

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume/phantom"
)

var (
	scans     = flag.Int("scans", 0, "track this many synthetic scans of each kind, in place of a few")
	firstSeed = flag.Uint64("seed", 9000, "the first of their seeds; Clew was tuned on some under 8000")
)

// A tally counts paths by whether they are right, and how many of each were sure.
type tally struct{ right, rightSure, wrong, wrongSure int }

func (n *tally) add(isRight bool, verdict track.Verdict) {
	all, sure := &n.wrong, &n.wrongSure
	if isRight {
		all, sure = &n.right, &n.rightSure
	}
	if *all++; verdict == track.Sure {
		*sure++
	}
}

func (n tally) String() string {
	return fmt.Sprintf("%d right, of which %d sure; %d wrong, of which %d sure", n.right, n.rightSure, n.wrong, n.wrongSure)
}

// isWhole reports whether a path follows a tube to its end, and measures it within a tenth.
func isWhole(r result, truth synthetic.Tube) bool {
	return truth.Followed(r.world) >= 0.95 && math.Abs(r.line.Length()/truth.Axis.Length()-1) <= 0.1
}

// A single rollout and the geodesic are there to be wrong in many ways.
func TestTheVerdictIsRarelySureOfAWrongPathAndUsuallyOfARightOne(t *testing.T) {
	if testing.Short() {
		t.Skip("it tracks many scans")
	}
	trackers := map[string]track.Tracker{"auto": {}, "one rollout": {Policy: byPolicy(t).Policy, Rollouts: 1}, "geodesic": {Method: track.ByGeodesic}}
	var total tally
	tallies := map[string]*tally{}
	count := func(kind, method string, seed uint64, isRight bool, r result) {
		name := kind + ", " + method
		if tallies[name] == nil {
			tallies[name] = new(tally)
		}
		tallies[name].add(isRight, r.Verdict)
		total.add(isRight, r.Verdict)
		if isRight != (r.Verdict == track.Sure) {
			t.Logf("%s, seed %d: right is %v, and the doubts are %v", name, seed, isRight, r.Doubts)
		}
	}
	plain, others := cmp.Or(*scans, 8), cmp.Or(*scans, 2)
	for i := range plain {
		seed := *firstSeed + uint64(i)
		bowel := func(kind string, scan synthetic.Scan, truth synthetic.Tube) {
			c := prepared(t, subjectOf(scan, truth), "")
			for method, tracker := range trackers {
				if method == "auto" || i < others {
					r := follow(t, tracker, c)
					count(kind, method, seed, isWhole(r, truth), r)
				}
			}
		}
		scan, truth := synthetic.PlainBowel(seed)
		if bowel("plain bowel", scan, truth); i >= others {
			continue
		}
		scan, truth = synthetic.HardBowel(seed)
		bowel("hard bowel", scan, truth)
		for kind, o := range map[string]phantom.Options{"hard phantom": {Kind: phantom.Hard, Seed: seed}, "varied phantom": {Kind: phantom.Varied, Seed: seed}} {
			c, err := phantom.Generate(o)
			require.NoError(t, err)
			for method, tracker := range trackers {
				r := follow(t, tracker, c)
				count(kind, method, seed, r.Metrics.Success, r)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		t.Logf("%s: %v", name, tallies[name])
	}
	t.Logf("in all: %v", total)
	assert.GreaterOrEqual(t, 8*tallies["plain bowel, auto"].right, 7*plain, "seven in eight are followed whole")
	assert.GreaterOrEqual(t, 4*total.wrong, total.right, "many are wrong")
	assert.LessOrEqual(t, float64(total.wrongSure), 0.02*float64(total.wrong))
	assert.GreaterOrEqual(t, float64(total.rightSure), 0.85*float64(total.right))
}
