//go:build !noasm

package acceptance

import (
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// readTube reads a table of x, y, z and perhaps the radius.
func readTube(t *testing.T, name string) (tube synthetic.Tube) {
	file, err := os.Open(fixture.Path(t, name))
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		var numbers [4]float64
		for i, cell := range row {
			numbers[i], err = strconv.ParseFloat(cell, 64)
			require.NoError(t, err)
		}
		tube.Axis, tube.RadiiMM = append(tube.Axis, r3.Vec{X: numbers[0], Y: numbers[1], Z: numbers[2]}), append(tube.RadiiMM, numbers[3])
	}
	return tube
}

func files(t *testing.T, ct, seg string) prepare.Subject {
	return prepare.Subject{CT: fixture.Path(t, ct+".nii.gz"), Seg: fixture.Path(t, seg+".nii.gz")}
}

var realTubes = []struct {
	name, ct, seg, label string
	radiusMM             float64
}{
	{"abdominal-aorta", "ct/abdomen/ct", "ct/abdomen/labels", "52", 8.2},
	{"duodenum", "ct/abdomen/ct", "ct/abdomen/labels", "19", 6.6},
	{"rib", "ct/abdomen/ct", "ct/abdomen/labels", "100", 2.8},
	{"chest-aorta", "ct/aorta/ct", "ct/aorta/aorta", "", 12.6},
	{"dissection", "ct/aorta/ct", "tubes/dissection/mask", "", 9.7},
	{"spinal-cord", "tubes/spinal-cord/image", "tubes/spinal-cord/mask", "", 3.5},
}

func TestRealTubesMatchAnotherProgramsCentreline(t *testing.T) {
	var means []float64
	for _, tube := range realTubes {
		reference, s := readTube(t, "tubes/"+tube.name+"/reference.csv"), files(t, tube.ct, tube.seg)
		s.Start, s.End = reference.Ends()
		r := byDefault(t, s, tube.label)
		mean, missed := stat.Mean(distances(r.line, reference.Axis), nil)/tube.radiusMM, distances(reference.Axis, r.line)
		slices.Sort(missed)
		t.Logf("%s: %.3f radii off, %.0f mm of %.0f", tube.name, mean, r.line.Length(), reference.Axis.Length())
		assert.LessOrEqual(t, mean, 0.35, tube.name)
		assert.InEpsilon(t, reference.Axis.Length(), r.line.Length(), 0.1, tube.name)
		assert.LessOrEqual(t, missed[len(missed)*95/100], tube.radiusMM, tube.name)
		assert.Equal(t, track.ByGeodesic, r.Method, tube.name)
		assert.Empty(t, r.Doubts, tube.name)
		assertSmoothAndEven(t, r.line)
		means = append(means, mean)
	}
	slices.Sort(means)
	assert.LessOrEqual(t, (means[2]+means[3])/2, 0.12)
}

func TestHalfOfTheRealTubesAreTracedWithNoMask(t *testing.T) {
	var covered [2]int // from the first point, and from the last
	for _, tube := range realTubes {
		reference := readTube(t, "tubes/"+tube.name+"/reference.csv")
		first, last := reference.Ends()
		for end, start := range []*volume.World{first, last} {
			c, _, err := track.Tracker{}.Prepare(t.Context(), prepare.Subject{CT: files(t, tube.ct, tube.seg).CT, Start: start}, track.ScanOptions{})
			require.NoError(t, err)
			path, err := track.Tracker{}.Explore(t.Context(), c, c.Start)
			require.NoError(t, err)
			line := curve.Of(path.World(c.Affine))
			apart := distances(reference.Axis, line)
			slices.Sort(apart)
			share := stat.CDF(tube.radiusMM, stat.Empirical, apart, nil)
			t.Logf("%s from end %d: %.3f covered by %.0f mm, with %d stretches", tube.name, end, share, line.Length(), len(path.Stretches))
			if share >= 0.8 {
				covered[end]++
			}
			assert.Equal(t, track.Traced, path.Method)
			assert.Equal(t, track.Doubtful, path.Verdict)
		}
	}
	assert.GreaterOrEqual(t, min(covered[0], covered[1]), len(realTubes)/2)
}

func TestARealMaskWithBlankSlicesGivesTheSamePath(t *testing.T) {
	reference, s := readTube(t, "tubes/abdominal-aorta/reference.csv"), files(t, "ct/abdomen/ct", "ct/abdomen/labels")
	s.Start, s.End = reference.Ends()
	var err error
	s.SegVolume, err = volume.Read(s.Seg)
	require.NoError(t, err)
	slice := s.SegVolume.Shape[1] * s.SegVolume.Shape[2]
	clear(s.SegVolume.Data[80*slice : 83*slice])
	c := prepared(t, s, "aorta")
	require.Len(t, c.Repairs, 1)
	assert.Equal(t, volume.Bridged, c.Repairs[0].Kind)
	r := follow(t, track.Tracker{}, c)
	assert.Less(t, slices.Max(distances(r.line, reference.Axis)), 2.0)
	assert.Empty(t, r.Doubts)
}

func TestFaults(t *testing.T) {
	subject := func(name string) prepare.Subject { return files(t, "faults/"+name+"/ct", "faults/"+name+"/seg") }
	for name, lengthMM := range map[string]float64{"aneurysm": 89, "branch": 90, "holes": 89, "stenosis": 89, "thick-slices": 93} {
		r := byDefault(t, subject(name), "")
		t.Logf("%s: %.0f mm of %.0f", name, r.line.Length(), lengthMM)
		assert.InEpsilon(t, lengthMM, r.line.Length(), 0.1, name)
		assert.Less(t, stat.Mean(distances(r.line, readTube(t, "faults/"+name+"/truth.csv").Axis), nil), 0.6, name)
		assert.Empty(t, r.Doubts, name)
	}
	assert.Equal(t, []track.Reason{track.Ring}, byDefault(t, subject("ring"), "").reasons())

	tilted := subject("gantry-tilt")
	tilted.Start, tilted.End = &volume.World{22.5, 42.12, 180.34}, &volume.World{22.5, 141.12, 81.35}
	assert.InDelta(t, 140, byDefault(t, tilted, "").line.Length(), 0.5)
}

func TestThePolicyIsCentredAndNeverDoublesBack(t *testing.T) {
	for name, lengthMM := range map[string]float64{"aneurysm": 89, "branch": 90} {
		r := follow(t, byPolicy(t), prepared(t, files(t, "faults/"+name+"/ct", "faults/"+name+"/seg"), ""))
		assert.InEpsilon(t, lengthMM, r.line.Length(), 0.1, name)
		assert.Less(t, stat.Mean(distances(r.line, readTube(t, "faults/"+name+"/truth.csv").Axis), nil), 0.6, name)
		assertSmoothAndEven(t, r.line)
	}
}

func TestBowelFromAnotherGenerator(t *testing.T) {
	for _, name := range []string{"plain-1", "plain-2", "plain-3", "hard-1", "hard-2", "hard-3"} {
		truth, s := readTube(t, "bowel/"+name+"/truth.csv"), files(t, "bowel/"+name+"/ct", "bowel/"+name+"/mask")
		s.Start, s.End = truth.Ends()
		r := byDefault(t, s, "")
		off := stat.Mean(distances(r.line, truth.Axis), nil)
		t.Logf("%s: followed %.2f, %.0f mm of %.0f, %.2f mm off, %s", name, truth.Followed(r.world), r.line.Length(), truth.Axis.Length(), off, r.Verdict)
		assert.Equal(t, track.BySearch, r.Method, name)
		assert.Equal(t, track.Sure, r.Verdict, name)
		assert.True(t, isWhole(r, truth), name)
		assert.Less(t, off, 1.0, name)
		assertSmoothAndEven(t, r.line)
	}
}

// bothWays prepares and tracks the abdomen afresh from each end.
func bothWays(t *testing.T, label string, a, b volume.World) (there, back result) {
	s := files(t, "ct/abdomen/ct", "ct/abdomen/labels")
	s.Start, s.End = &a, &b
	there = byDefault(t, s, label)
	s.Start, s.End = &b, &a
	back = byDefault(t, s, label)
	t.Logf("%s: %.0f and %.0f mm by %s, with the doubts %v", label, there.line.Length(), back.line.Length(), there.Method, there.reasons())
	return there, back
}

func TestTheRealColonIsNotMeanderedThrough(t *testing.T) {
	const shortestMM = 721 // by scikit-fmm, which hugs the inside of every bend
	there, back := bothWays(t, "colon", volume.World{-1, 110.3, 103.3}, volume.World{38, 251.3, 370.3})
	assert.InEpsilon(t, there.line.Length(), back.line.Length(), 0.05)
	assert.Less(t, there.line.Length(), 1.4*shortestMM)
	assertSmoothAndEven(t, there.line)
	assert.Contains(t, there.reasons(), track.UnexplainedMask, "the limbs of the splenic flexure are fused, and the path cuts across")
}

var smallBowelEnds = [2]volume.World{{86, 182.3, 211.3}, {-94, 173.3, 346.3}}

func TestTheRealSmallBowelIsOneLengthAtSpacingsAFifthApart(t *testing.T) {
	s := files(t, "ct/abdomen/ct", "ct/abdomen/labels")
	s.Start, s.End = &smallBowelEnds[0], &smallBowelEnds[1]
	c := prepared(t, s, "small_bowel")
	lengthMM := follow(t, track.Tracker{}, c).line.Length()
	for _, scale := range []float64{0.8, 1.2} {
		cases, _, err := prepare.Cases(t.Context(), []prepare.Subject{s}, prepare.Options{Label: "small_bowel", SpacingMM: scale * c.Preparation.SpacingMM})
		require.NoError(t, err)
		otherMM := follow(t, track.Tracker{}, cases[0]).line.Length()
		t.Logf("%.0f mm at %.1f mm, and %.0f at %v times that", lengthMM, c.Preparation.SpacingMM, otherMM, scale)
		assert.InEpsilon(t, lengthMM, otherMM, 0.1)
	}
}

func TestTheRealSmallBowelIsOneLengthBothWaysAndDoubtful(t *testing.T) {
	there, back := bothWays(t, "small_bowel", smallBowelEnds[0], smallBowelEnds[1])
	assert.InEpsilon(t, there.line.Length(), back.line.Length(), 0.1)
	assert.Equal(t, track.BySearch, there.Method)
	assert.Contains(t, there.reasons(), track.UnexplainedMask)
	assert.Contains(t, back.reasons(), track.UnexplainedMask)
}
