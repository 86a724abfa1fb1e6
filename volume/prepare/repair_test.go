package prepare_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func without(mask field, gone func(volume.World) bool) field {
	return func(w volume.World) float32 { return mask(w) * flag(!gone(w)) }
}

func kinds(c *volume.Case) (kinds []volume.RepairKind) {
	for _, r := range c.Repairs {
		kinds = append(kinds, r.Kind)
	}
	return kinds
}

func TestAHoleIsFilledAndRecorded(t *testing.T) {
	hole := volume.World{3.5, -1.5, 0.75}
	s := subjectOf(t, rod(8))
	want, _ := one(t, s, prepare.Options{})
	s.Seg = box.save(t, without(rod(8), func(w volume.World) bool { return distance(w, hole) < 1.1 }))
	c, r := one(t, s, prepare.Options{})
	assert.Equal(t, want.Seg, c.Seg)
	require.Equal(t, []volume.RepairKind{volume.Filled}, kinds(c))
	assert.InDelta(t, 0, distance(hole, c.Repairs[0].Position), 1e-9)
	assert.InDelta(t, 5*1.5/1000, c.Repairs[0].VolumeML, 1e-9)
	assert.Equal(t, c.Repairs, r.Cases[0].Repairs)
	assert.Empty(t, want.Repairs)
}

func TestAGapIsBridgedOnlyWhereTheImageShowsTheTube(t *testing.T) {
	for name, offGap := range map[string]func(volume.World) float64{
		"blank slices":   func(w volume.World) float64 { return math.Abs(w[2] - 9) },
		"a slanting cut": func(w volume.World) float64 { return math.Abs(w[2] - 9 + w[1]/2) },
	} {
		broken := without(rod(8), func(w volume.World) bool { return offGap(w) < 3 })
		walled := func(hu float32) field {
			return func(w volume.World) float32 {
				return scanOf(rod(8), 100, -80)(w) + (hu-100)*rod(8)(w)*flag(offGap(w) < 1.6)
			}
		}
		for image, want := range map[string]struct {
			scan field
			kind volume.RepairKind
		}{
			"the whole tube": {scanOf(rod(8), 100, -80), volume.Bridged},
			"two tubes":      {scanOf(broken, 100, -80), volume.Dropped},
			"a bright wall":  {walled(220), volume.Dropped},
			"a dark wall":    {walled(0), volume.Dropped},
			"nothing":        {scanOf(nothing, 0, 40), volume.Dropped},
		} {
			c, _ := one(t, prepare.Subject{CT: box.save(t, noisy(want.scan, 10)), Seg: box.save(t, broken)}, prepare.Options{})
			require.Equal(t, []volume.RepairKind{want.kind}, kinds(c), "%s, and the image shows %s", name, image)
			if want.kind == volume.Bridged {
				assert.InEpsilon(t, math.Pi*8*8*72, volumeMM3(c), 0.05, name)
				assert.Less(t, offGap(c.Repairs[0].Position), 1.5, name)
			}
		}
	}
}

func TestAGapBetweenGivenEndsIsGuessedAtWithAWarning(t *testing.T) {
	broken := without(rod(8), func(w volume.World) bool { return math.Abs(w[2]-9) < 6 })
	s := prepare.Subject{CT: box.save(t, noisy(scanOf(broken, 100, -80), 10)), Seg: box.save(t, broken), Start: &volume.World{-1, -2, -30}}
	c, _ := one(t, s, prepare.Options{})
	assert.Equal(t, []volume.RepairKind{volume.Dropped}, kinds(c))

	s.End = &volume.World{7, -2, 30}
	c, r := one(t, s, prepare.Options{})
	require.Equal(t, []volume.RepairKind{volume.Guessed}, kinds(c))
	assert.InDelta(t, 9, c.Repairs[0].Position[2], 1)
	assert.InDelta(t, 13, c.Repairs[0].GapMM, 1.5)
	assert.Contains(t, r.Warnings[0], "closed by a guess")
}

func TestTubesThatLieSideBySideAreNotBridged(t *testing.T) {
	beside := func(radiusMM float64) field {
		return func(w volume.World) float32 {
			return flag(math.Hypot(math.Abs(w[0])-8, w[1]) < radiusMM && math.Abs(w[2]) < 36)
		}
	}
	// In the image they are one.
	c, _ := one(t, prepare.Subject{CT: box.save(t, noisy(scanOf(beside(11), 100, -80), 10)), Seg: box.save(t, beside(6.8))}, prepare.Options{})
	assert.Equal(t, []volume.RepairKind{volume.Dropped}, kinds(c))
	assert.InEpsilon(t, math.Pi*6.8*6.8*72/1000, c.Repairs[0].VolumeML, 0.05)
}

func TestAnEndJustOutsideTheMaskMovesIn(t *testing.T) {
	s := subjectOf(t, rod(8))
	s.Start, s.End = &volume.World{3.5, 7.5, 0.75}, &volume.World{7.2, -2.3, 31.4}
	given := *s.Start
	_, r := one(t, s, prepare.Options{})
	assert.InDelta(t, 0, distance(volume.World{3.5, 5.5, 0.75}, r.Cases[0].Start), 0.01)
	assert.InDelta(t, 0, distance(*s.End, r.Cases[0].End), 0.01, "one inside stays exactly where it is")
	assert.Contains(t, strings.Join(r.Warnings, "\n"), "the start 3.5,7.5,0.8 is outside the mask, and was moved 2.0 mm")
	assert.Equal(t, given, *s.Start)
}

func TestAShearedScanGetsSquareAxes(t *testing.T) {
	tilted := lattice{volume.Shape{80, 56, 48}, volume.Affine{{1, 0, 0, -23.5}, {0, 0.9, 0, -25}, {0, 0.436, 1.5, -72}, {0, 0, 0, 1}}}
	scan := tilted.sample(scanOf(rod(8), 100, -80))
	c, r := one(t, prepare.Subject{CTVolume: scan, SegVolume: tilted.sample(rod(8))}, prepare.Options{})
	origin := c.Affine.ToWorld(volume.Point{})
	for _, diagonal := range []volume.Point{{3, 4, 0}, {3, -4, 0}, {0, 3, 4}, {4, 0, 3}} {
		assert.InEpsilon(t, 5*r.SpacingMM, distance(origin, c.Affine.ToWorld(diagonal)), 1e-6)
	}
	assert.InEpsilon(t, math.Pi*8*8*72, volumeMM3(c), 0.04)
	assert.InEpsilon(t, distance(r.Cases[0].Start, r.Cases[0].End), r.Cases[0].LengthMM, 0.05, "the geodesic runs between the centres of their voxels")
	for _, w := range []volume.World{r.Cases[0].Start, middle, r.Cases[0].End} {
		assert.InDelta(t, (100+150)/400.0, at(c, c.Image, w), 0.03)
	}
	bare, err := prepare.Scan(scan, c.Preparation)
	require.NoError(t, err)
	assert.Equal(t, c.Image, bare.Image)
}

func TestTheSpacingKeepsANarrowingAndAGapBetweenLoops(t *testing.T) {
	narrowed := func(w volume.World) float32 { return rod(min(1.2+math.Abs(w[2]), 10))(w) }
	hairpin := func(w volume.World) float32 {
		return flag(math.Hypot(math.Hypot(w[0]-0.5, max(w[2]-20, 0))-11, w[1]) < 10.4 && w[2] > -40)
	}
	for name, mask := range map[string]field{"narrowed": narrowed, "hairpin": hairpin} {
		_, r := one(t, subjectOf(t, mask), prepare.Options{})
		assert.LessOrEqual(t, r.SpacingMM, 1.1, "%s: the radius alone would give 2.7", name)
	}
}
