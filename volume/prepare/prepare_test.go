package prepare_test

import (
	"context"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/niftitest"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
	"github.com/clew/clew/volume/prepare"
)

var middle = volume.World{3, -2, 0}

// assertIsRod checks a case against the geometry of rod(8).
func assertIsRod(t *testing.T, c *volume.Case, r *prepare.Report) {
	t.Helper()
	got := r.Cases[0]
	assert.InDelta(t, 8, got.RadiusMM, 0.7)
	assert.InDelta(t, 3.5, 8/r.SpacingMM, 0.5)
	assert.InEpsilon(t, math.Pi*8*8*72, volumeMM3(c), 0.04)
	for z, end := range map[float64]volume.World{31: got.Start, -31: got.End} {
		assert.Less(t, offAxis(end), r.SpacingMM, "an end lies on the axis")
		assert.InDelta(t, z, end[2], 2.5, "and under a radius from the face")
	}
	assert.InEpsilon(t, distance(got.Start, got.End), got.LengthMM, 0.03)
	assert.Less(t, at(c, c.Wall, middle), float32(0.1))
	assert.InDelta(t, (100+150)/400.0, at(c, c.Image, middle), 0.03)
}

func TestDefaultsOnAStraightTube(t *testing.T) {
	s := subjectOf(t, rod(8))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	c, r := one(t, s, prepare.Options{})
	assertIsRod(t, c, r)
	assert.Equal(t, [2]float64{-150, 250}, r.Window)
	assert.Equal(t, volume.WallEdge, r.WallFilter)
	assert.Empty(t, r.Warnings)

	runtime.GOMAXPROCS(3)
	again, _ := one(t, s, prepare.Options{})
	assert.True(t, reflect.DeepEqual(c, again), "the thread count changes nothing")
}

func TestTheOrderOfAScansAxesChangesNothing(t *testing.T) {
	mask := rod(8)
	scan, seg := scanOf(mask, 100, -80), box.save(t, mask)
	want, _ := one(t, prepare.Subject{CT: box.save(t, scan), Seg: seg}, prepare.Options{})
	turned := lattice{volume.Shape{48, 48, 64}, volume.Affine{{0, -1, 0, 23.5}, {0, 0, 1, -23.5}, {-1.5, 0, 0, 47.25}, {0, 0, 0, 1}}}
	got, _ := one(t, prepare.Subject{CT: turned.save(t, scan), Seg: seg}, prepare.Options{})
	got.Name = want.Name
	assert.True(t, reflect.DeepEqual(want, got))
}

func TestMaskOnAnObliqueGridOfItsOwn(t *testing.T) {
	oblique := lattice{volume.Shape{70, 40, 40}, volume.Affine{{-0.8, 0.6, 0, 7}, {0.6, 0.8, 0, -29}, {0, 0, 1.2, -41.4}, {0, 0, 0, 1}}}
	s := subjectOf(t, rod(8))
	s.Seg = oblique.save(t, rod(8))
	c, r := one(t, s, prepare.Options{})
	assertIsRod(t, c, r)
}

func TestWallMapFollowsWhatTheScanShows(t *testing.T) {
	lumen, outer := rod(8), func(w volume.World) float32 { return flag(offAxis(w) < 13 && math.Abs(w[2]) < 41) }
	seg := box.save(t, lumen)
	for want, hu := range map[volume.WallFilter][3]float32{"bright": {20, 140, -60}, "dark": {100, -60, 100}, "edge": {200, 0, 0}} {
		scan := func(w volume.World) float32 { return hu[2] + (hu[1]-hu[2])*outer(w) + (hu[0]-hu[1])*lumen(w) }
		s := prepare.Subject{CT: box.save(t, noisy(scan, 15)), Seg: seg}
		c, r := one(t, s, prepare.Options{})
		assert.Equal(t, want, c.Preparation.WallFilter, "scores %v", r.WallScores)
		assert.Less(t, at(c, c.Wall, middle), float32(0.1), want)
		assert.Greater(t, at(c, c.Wall, volume.World{3, 7, 0}), float32(0.4), want)
	}
	_, r := one(t, subjectOf(t, lumen), prepare.Options{Wall: "bright"})
	assert.Equal(t, volume.WallBright, r.WallFilter)
	assert.Contains(t, strings.Join(r.Warnings, "\n"), "hardly marks the boundary")
}

func TestWindowHoldsTheLumen(t *testing.T) {
	seg := box.save(t, rod(8))
	for _, hu := range [][2]float32{{600, 40}, {-950, 40}, {0.7, 0.1}, {30000, 9000}, {50, 50}} {
		scan := noisy(scanOf(rod(8), hu[0], hu[1]), math.Abs(float64(hu[0]-hu[1]))/30)
		c, r := one(t, prepare.Subject{CT: box.save(t, scan), Seg: seg}, prepare.Options{})
		lumen, outside := at(c, c.Image, middle), at(c, c.Image, volume.World{-20, 20, 0})
		assert.True(t, 0.02 < lumen && lumen < 0.98, "lumen %v in window %v", hu[0], r.Window)
		assert.Equal(t, hu[0] != hu[1], math.Abs(float64(lumen-outside)) > 0.4)
	}
}

func TestResamplingKeepsThinPartsJoinedAndGivesThemPeaks(t *testing.T) {
	// Two thick lengths with a thread between them, and a bulb on another thread to the side.
	mask := func(w volume.World) float32 {
		thread := rod(1.2)(w) == 1 || math.Hypot(w[1]+2, w[2]-24) < 1.2 && -16 < w[0] && w[0] < 5
		return flag(thread || rod(8)(w) == 1 && math.Abs(w[2]) > 16 || distance(w, volume.World{-16, -2, 24}) < 4)
	}
	s := subjectOf(t, mask)
	s.Start, s.End = &volume.World{-1, -2, -32}, &volume.World{7, -2, 32}
	for _, spacing := range []float64{2.3, 3, 4} {
		c, r := one(t, s, prepare.Options{SpacingMM: spacing})
		assert.InDelta(t, 70, r.Cases[0].LengthMM, 12)
		assert.Positive(t, at(c, c.GeodesicStart, volume.World{-16, -2, 24}), "the bulb is reached at %v mm", spacing)
	}

	c, _ := one(t, s, prepare.Options{SpacingMM: 1.5})
	for z := -30.0; z <= 30; z++ {
		nearest := math.Inf(1)
		for _, peak := range c.Peaks {
			nearest = min(nearest, distance(c.Affine.ToWorld(peak.Point()), volume.World{3 + z/8, -2, z}))
		}
		assert.Less(t, nearest, 7*1.5, "z = %v", z)
	}
}

func TestAPhantomSavedAsAScanComesBack(t *testing.T) {
	want, err := phantom.Generate(phantom.Options{Size: 48, Seed: 2})
	require.NoError(t, err)
	hu, seg := make([]float32, len(want.Seg)), make([]float32, len(want.Seg))
	for i := range hu {
		hu[i], seg[i] = 400*want.Image[i]-150, 255*flag(want.Seg[i])
	}
	dir := t.TempDir()
	niftitest.Write(t, filepath.Join(dir, "ct.nii"), want.Shape, want.Affine, hu)
	niftitest.Write(t, filepath.Join(dir, "segmentations", "small_bowel.nii"), want.Shape, want.Affine, seg)

	c, r := one(t, prepare.Subject{Dir: dir}, prepare.Options{})
	require.Equal(t, want.Affine, c.Affine)
	assert.True(t, reflect.DeepEqual(want.Seg, c.Seg))
	assert.Equal(t, want.Preparation.WallFilter, r.WallFilter)
	assert.InEpsilon(t, want.Preparation.WallRange[1], r.WallRange[1], 0.4, "the phantoms' scale is a mean over wall thicknesses")
	for _, end := range []volume.Voxel{want.Start, want.End} {
		w := want.Affine.ToWorld(end.Point())
		assert.Less(t, min(distance(w, r.Cases[0].Start), distance(w, r.Cases[0].End)), 2.5*1.5)
	}
}

func TestASpacingThatClosesAWallIsReported(t *testing.T) {
	hairpin := func(w volume.World) float32 {
		slit := math.Abs(w[0]-0.5) < 0.5 && w[2] < 34
		return flag(math.Abs(w[0]) < 11 && math.Abs(w[1]) < 5 && math.Abs(w[2]) < 45 && !slit)
	}
	s := subjectOf(t, hairpin)
	for spacing, merges := range map[float64]bool{1: false, 3: true} {
		_, r := one(t, s, prepare.Options{SpacingMM: spacing})
		assert.Equal(t, merges, strings.Contains(strings.Join(r.Warnings, "\n"), "neighbouring loops merge"))
	}
}

func TestSubjectsShareOnePreparation(t *testing.T) {
	bright := prepare.Subject{CT: box.save(t, scanOf(rod(10), 500, 0)), Seg: box.save(t, rod(10))}
	var progress []int
	cases, r, err := prepare.Cases(t.Context(), []prepare.Subject{subjectOf(t, rod(7)), bright},
		prepare.Options{Together: true, Progress: func(done, total int) { progress = append(progress, total-done) }})
	require.NoError(t, err)
	assert.Equal(t, []int{5, 4, 3, 2, 1, 0}, progress)
	assert.InDelta(t, 8.5/3.5, r.SpacingMM, 0.2)
	assert.Greater(t, r.Window[1], 500.0)
	for i, hu := range []float64{100, 500} {
		assert.Equal(t, r.Preparation, cases[i].Preparation)
		assert.InDelta(t, hu, r.Window[0]+float64(at(cases[i], cases[i].Image, middle))*(r.Window[1]-r.Window[0]), 12)
	}
}

func TestASubjectsCaseDoesNotDependOnTheOthers(t *testing.T) {
	subjects := []prepare.Subject{subjectOf(t, rod(7)), {CT: box.save(t, scanOf(rod(10), 500, 0)), Seg: box.save(t, rod(10))}}
	cases, r, err := prepare.Cases(t.Context(), subjects, prepare.Options{})
	require.NoError(t, err)
	for i, s := range subjects {
		alone, report := one(t, s, prepare.Options{})
		assert.True(t, reflect.DeepEqual(alone, cases[i]))
		assert.Equal(t, report.Cases[0], r.Cases[i])
	}
	assert.NotEqual(t, cases[0].Preparation, cases[1].Preparation)
}

// withCrumb adds a small second piece to a mask, with the given value.
func withCrumb(mask field, value float32) field {
	return func(w volume.World) float32 {
		return mask(w) + value*flag(math.Hypot(w[0]+17, w[1]-17) < 3 && math.Abs(w[2]) < 15)
	}
}

func TestPiecesLabelsAndGivenEnds(t *testing.T) {
	s := subjectOf(t, withCrumb(rod(8), 1))
	c, r := one(t, s, prepare.Options{})
	assertIsRod(t, c, r)
	assert.Equal(t, 2, r.Cases[0].Pieces)
	assert.InDelta(t, 64*72/(64*72+9*30.0), r.Cases[0].KeptFraction, 0.01)
	assert.Contains(t, r.Warnings[0], "in 2 pieces; kept the largest")

	s.End = &volume.World{-17, 17, 12}
	_, r = one(t, s, prepare.Options{})
	assert.Less(t, distance(*s.End, r.Cases[0].End), r.SpacingMM)
	assert.Less(t, distance(volume.World{-17, 17, -13}, r.Cases[0].Start), 2.0)

	s = prepare.Subject{CT: s.CT, Seg: box.save(t, withCrumb(rod(8), 7))}
	_, r = one(t, s, prepare.Options{Label: "7"})
	assert.InDelta(t, 3, r.Cases[0].RadiusMM, 0.5)

	s.Seg = box.save(t, withCrumb(scanOf(rod(8), 0.9, 0.01), 0.2))
	c, r = one(t, s, prepare.Options{})
	assertIsRod(t, c, r)
}

func TestBadInputNamesTheFileAndTheCause(t *testing.T) {
	good := subjectOf(t, withCrumb(rod(8), 1))
	empty, labels := box.save(t, rod(0)), box.save(t, withCrumb(rod(8), 7))
	nan := box.save(t, func(w volume.World) float32 { return float32(math.Sqrt(w[2] + 47)) })
	dot := box.save(t, func(w volume.World) float32 { return flag(distance(w, volume.World{0.5, 0.5, 0.75}) < 0.1) })
	apart := box.save(t, without(rod(8), func(w volume.World) bool { return math.Abs(w[2]) < 12 }))
	far := box
	far.affine[0][3] = 500
	elsewhere := far.save(t, func(volume.World) float32 { return 1 })

	type S = prepare.Subject
	type O = prepare.Options
	for _, c := range []struct {
		subject S
		options O
		want    string
	}{
		{S{CT: good.CT, Seg: empty}, O{}, empty + ": the mask is empty"},
		{S{CT: good.CT, Seg: elsewhere}, O{}, elsewhere + ": the mask does not overlap"},
		{S{CT: good.CT, Seg: dot}, O{SpacingMM: 1}, "fall in one voxel"},
		{S{CT: nan, Seg: good.Seg}, O{}, nan + ": it holds NaN"},
		{S{CT: good.CT, Seg: nan}, O{}, nan + ": it holds NaN"},
		{S{CT: good.CT, Seg: labels}, O{}, "a label must be chosen: 1, 7"},
		{S{CT: good.CT, Seg: labels}, O{Label: "2"}, "label 2 is empty"},
		{S{CT: good.CT, Seg: labels}, O{Label: "colon"}, "no table of names"},
		{S{CT: good.CT, Seg: good.Seg, Start: &volume.World{3, 15, 0}}, O{}, "start 3.0,15.0,0.0 is outside the tube; the nearest point inside is"},
		{S{CT: good.CT, Seg: good.Seg, End: &volume.World{3, 1e30, 0}}, O{}, "is outside the scan"},
		{S{CT: good.CT, Seg: apart, Start: &volume.World{-1, -2, -30}, End: &volume.World{7, -2, 30}}, O{}, "cannot be reached"},
		{S{CT: good.CT, Seg: good.Seg, Start: &middle, End: &middle}, O{}, "fall in one voxel"},
		{S{CT: good.CT}, O{}, "both a scan and a mask"},
		{S{Dir: filepath.Dir(empty)}, O{}, "holds no scan: neither a NIfTI, NRRD, MetaImage or MRtrix file named ct, such as ct.nii.gz, nor DICOM files"},
		{S{Dir: empty}, O{}, "not a folder"},
		{good, O{SpacingMM: 0.01}, "use a larger spacing"},
		{good, O{SpacingMM: 1e-300}, "use a larger spacing"},
		{good, O{SpacingMM: 1e300}, "larger than the whole scan"},
		{good, O{SpacingMM: math.NaN()}, "spacing NaN"},
		{good, O{Wall: "ridge"}, `wall "ridge"`},
	} {
		_, err := prepare.Each(t.Context(), []S{c.subject}, c.options, func(int, *volume.Case) error {
			t.Error("a case was made despite:", c.want)
			return nil
		})
		assert.ErrorContains(t, err, c.want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	_, _, err := prepare.Cases(ctx, []S{good}, O{Progress: func(int, int) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAThinTubeInALargeScanIsCropped(t *testing.T) {
	wide := lattice{volume.Shape{32, 32, 32}, volume.Affine{{12, 0, 0, -186}, {0, 12, 0, -186}, {0, 0, 12, -186}, {0, 0, 0, 1}}}
	short := func(w volume.World) float32 { return rod(3)(w) * flag(math.Abs(w[2]) < 12) }
	s := prepare.Subject{CT: wide.save(t, func(w volume.World) float32 { return float32(w[0] + 2*w[1] + 3*w[2]) }), Seg: box.save(t, short)}
	c, r := one(t, s, prepare.Options{SpacingMM: 1, Wall: "edge"})
	assert.Contains(t, r.Warnings[0], "only the part around the tube")
	assert.Less(t, c.Shape.Len(), 100*100*100)
	w := c.Affine.ToWorld(c.Start.Point())
	assert.Less(t, offAxis(w), 1.0)
	assert.InDelta(t, w[0]+2*w[1]+3*w[2], 400*at(c, c.Image, w)-150, 0.01)
}

func TestAnyMaskGivesACaseOrAnError(t *testing.T) {
	for seed := range 150 {
		l := lattice{volume.Shape{1 + seed%7, 1 + seed%5*2, 1 + seed%11}, box.affine}
		speckle := noisy(func(w volume.World) float32 { return float32(math.Sin(float64(seed) * w[0] * w[1])) }, 1)
		mask := l.save(t, func(w volume.World) float32 { return flag(speckle(w) < float32(seed%4)) })
		s, o := prepare.Subject{CT: mask, Seg: mask}, prepare.Options{SpacingMM: []float64{0, 0.7, 2.5}[seed%3]}
		if _, _, err := prepare.Cases(t.Context(), []prepare.Subject{s}, o); err != nil {
			assert.Regexp(t, "is empty|fall in one voxel|larger than the whole scan", err.Error())
		} else {
			one(t, s, o)
		}
	}
}
