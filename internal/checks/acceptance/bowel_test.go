//go:build !noasm

package acceptance

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/checks/acceptance/internal/mustpass"
	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume/phantom"
	"github.com/clew/clew/volume/phantom/bowel"
	"github.com/clew/clew/volume/prepare"
)

func simulated(t *testing.T, lengthMM float64) func(seed uint64) (synthetic.Scan, synthetic.Tube) {
	return func(seed uint64) (synthetic.Scan, synthetic.Tube) {
		s, err := bowel.Simulate(bowel.Options{Seed: seed, LengthMM: lengthMM})
		require.NoError(t, err)
		return synthetic.Scan{CT: s.CT, Mask: s.Mask}, synthetic.Tube{Axis: curve.Of(s.Centerline), RadiiMM: s.RadiiMM}
	}
}

// shares are how much of each scan's tube a method has followed.
type shares []float64

func (s shares) median() float64 {
	return stat.Quantile(0.5, stat.LinInterp, slices.Sorted(slices.Values(s)), nil)
}

func (s shares) String() string {
	whole := slices.DeleteFunc(slices.Clone(s), func(share float64) bool { return share < 0.95 })
	return fmt.Sprintf("mean %.2f, median %.2f, whole %d of %d", stat.Mean(s, nil), s.median(), len(whole), len(s))
}

// compareMethods counts a scan that cannot be prepared as not followed at all.
func compareMethods(t *testing.T, count int, generate func(seed uint64) (synthetic.Scan, synthetic.Tube)) (map[string]shares, tally) {
	followed, trackers := map[string]shares{}, map[string]track.Tracker{"auto": {}, "policy": byPolicy(t), "geodesic": {Method: track.ByGeodesic}}
	var verdicts tally
	for i := range uint64(count) {
		scan, truth := generate(*firstSeed + i)
		cases, _, err := prepare.Cases(t.Context(), []prepare.Subject{subjectOf(scan, truth)}, prepare.Options{})
		for _, method := range []string{"auto", "policy", "geodesic", "must-pass"} {
			share := 0.0
			if tracker, ours := trackers[method]; err == nil && ours {
				r := follow(t, tracker, cases[0])
				if share = truth.Followed(r.world); method == "auto" {
					verdicts.add(isWhole(r, truth), r.Verdict)
				}
			} else if err == nil {
				share = truth.Followed(mustpass.Path(cases[0]))
			}
			followed[method] = append(followed[method], share)
		}
		if err != nil {
			t.Log(err)
		}
	}
	for method, s := range followed {
		t.Logf("%s: %v", method, s)
	}
	t.Logf("by auto: %v", verdicts)
	return followed, verdicts
}

func TestHardBowelIsFollowedWhole(t *testing.T) {
	followed, verdicts := compareMethods(t, cmp.Or(*scans, 2), synthetic.HardBowel)
	assert.GreaterOrEqual(t, stat.Mean(followed["auto"], nil), 0.95)
	assert.GreaterOrEqual(t, stat.Mean(followed["policy"], nil), 0.5)
	assert.LessOrEqual(t, 12*verdicts.wrongSure, verdicts.wrong)
}

func TestTheMustPassBaselineFollowsFusedLoopsWhoseWallsAreClear(t *testing.T) {
	c, err := phantom.Generate(phantom.Options{Kind: phantom.Fused, Seed: *firstSeed})
	require.NoError(t, err)
	truth := synthetic.Tube{Axis: curve.Of(track.Path{Points: c.Centerline}.World(c.Affine)), RadiiMM: slices.Repeat([]float64{7}, len(c.Centerline))}
	assert.Greater(t, truth.Followed(mustpass.Path(c)), 0.95)
}

func TestSixMetresOfSimulatedBowel(t *testing.T) {
	if *scans == 0 {
		t.Skip("a median needs many scans, of about half a minute each: give -scans")
	}
	followed, verdicts := compareMethods(t, *scans/2, simulated(t, 6000))
	for _, baseline := range []string{"geodesic", "must-pass"} {
		assert.Greater(t, stat.Mean(followed["policy"], nil), 5*stat.Mean(followed[baseline], nil), baseline)
		assert.Greater(t, stat.Mean(followed["auto"], nil), 10*stat.Mean(followed[baseline], nil), baseline)
	}
	assert.Greater(t, stat.Mean(followed["auto"], nil), 3*stat.Mean(followed["policy"], nil))
	assert.LessOrEqual(t, 12*verdicts.wrongSure, verdicts.wrong)
}

// Its loops have merged into one lump, whose radius is over three times theirs.
func TestAWayThroughASolidMassOfLoopsIsNotTakenForACleanTube(t *testing.T) {
	scan, truth := simulated(t, 6000)(9012)
	c := prepared(t, subjectOf(scan, truth), "")
	assert.LessOrEqual(t, c.Preparation.SpacingMM, 2.0, "coarser voxels would blur the walls away")
	assert.Contains(t, follow(t, track.Tracker{Method: track.ByGeodesic}, c).reasons(), track.UnexplainedMask)
}

// Two limbs lie against each other, and then leave the scan by different sides.
func TestALoopThatCannotBeJoinedComesBackAsAStretchAndNotAsAShortcut(t *testing.T) {
	scan, truth := synthetic.BowelAlong(*firstSeed, rounded(20, 70, 200, 70, 200, 200, 50, 200, 50, 88, 110, 88, 110, 140), 10)
	r := follow(t, track.Tracker{Method: track.BySearch}, prepared(t, subjectOf(scan, truth), ""))
	assert.Equal(t, env.FellShort, r.Stop)
	assert.Contains(t, r.reasons(), track.StoppedShort)
	assert.InDelta(t, 138, r.line.Length(), 12)
	require.Len(t, r.Stretches, 1)
	assert.InDelta(t, rounded(50, 159, 50, 88, 110, 88, 110, 140).Length(), 1.8*curve.Of(r.Stretches[0]).Length(), 12)
}

func TestEndsInSeparatePiecesAreJoinedByAGuessThatIsDoubted(t *testing.T) {
	scan, truth := synthetic.BowelAlong(*firstSeed, rounded(20, 80, 140, 80), 10)
	scan.Erase(func(at r3.Vec) bool { return 74 < at.X && at.X < 86 })
	for i := range scan.CT.Data {
		if x := scan.CT.Shape.Voxel(i)[2]; 76 < x && x < 84 {
			scan.CT.Data[i] = -90
		}
	}
	r := byDefault(t, subjectOf(scan, truth), "")
	assert.Greater(t, truth.Followed(r.world), 0.95)
	require.Contains(t, r.reasons(), track.MaskBridged)
	assert.InDelta(t, 80, r.Doubts[slices.Index(r.reasons(), track.MaskBridged)].Position[0], 4)
}

// Its loops have merged into a sheet that curls away from the way between the ends, as a flat branch would.
func TestASheetOfLoopsIsNotTakenForABranch(t *testing.T) {
	scan, truth := simulated(t, 2000)(7002)
	r := follow(t, track.Tracker{Method: track.ByGeodesic}, prepared(t, subjectOf(scan, truth), ""))
	assert.Contains(t, r.reasons(), track.UnexplainedMask)
}
