package prepare_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// The tips and lengths are those of the longest geodesic that scikit-fmm finds on each mask's own grid.
func TestRealScans(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for _, scan := range []struct {
		ct, seg, label string
		top, bottom    volume.World
		lengthMM       float64
		spacingMM      float64
	}{
		{"aorta/ct", "aorta/aorta", "", volume.World{-0.3, 186.7, 654.2}, volume.World{10.2, 143.2, 540.2}, 315, 1.5},
		{"abdomen/ct", "abdomen/labels", "small_bowel", volume.World{-94, 173.3, 346.3}, volume.World{86, 182.3, 211.3}, 267, 3},
		{"abdomen/ct", "abdomen/labels", "20", volume.World{38, 251.3, 370.3}, volume.World{-1, 110.3, 103.3}, 721, 3},
	} {
		t.Run(scan.seg+" "+scan.label, func(t *testing.T) {
			s := prepare.Subject{CT: fixture.Path(t, "ct/"+scan.ct+".nii.gz"), Seg: fixture.Path(t, "ct/"+scan.seg+".nii.gz")}
			c, r := one(t, s, prepare.Options{Label: scan.label})
			got := r.Cases[0]
			if scan.label == "" {
				assert.InDelta(t, 3.5, got.RadiusMM/r.SpacingMM, 0.5)
			} else {
				assert.Equal(t, scan.spacingMM, r.SpacingMM, "fused loops keep what walls the scan shows")
			}
			if scan.label != "small_bowel" { // whose ends come from its neighbours
				assert.Less(t, distance(scan.top, got.Start), 2.2*got.RadiusMM)
				assert.Less(t, distance(scan.bottom, got.End), 2.2*got.RadiusMM)
			}
			assert.Greater(t, got.KeptFraction, 0.9)

			var image, wall []float32
			for _, peak := range c.Peaks {
				image, wall = append(image, c.Image[c.Shape.Index(peak)]), append(wall, c.Wall[c.Shape.Index(peak)])
			}
			slices.Sort(wall)
			assert.Less(t, wall[len(wall)/2], float32(0.02))
			assert.Less(t, slices.Max(image), float32(1))

			s.Start, s.End = &scan.top, &scan.bottom
			_, r = one(t, s, prepare.Options{Label: scan.label, SpacingMM: scan.spacingMM, Wall: "edge"})
			assert.InEpsilon(t, scan.lengthMM, r.Cases[0].LengthMM, 0.02)
		})
	}
}

func TestTheRealSmallBowelRunsFromDuodenumToColon(t *testing.T) {
	labels, err := volume.Read(fixture.Path(t, "ct/abdomen/labels.nii.gz"))
	require.NoError(t, err)
	gapMM := func(w volume.World, label float32) float64 {
		least := math.Inf(1)
		for i, v := range labels.Data {
			if v == label {
				least = min(least, distance(w, labels.Affine.ToWorld(labels.Shape.Voxel(i).Point())))
			}
		}
		return least
	}
	// The folder's masks are another model's than the label map's.
	for _, label := range []string{"", "18"} {
		_, r := one(t, prepare.Subject{Dir: fixture.Path(t, "ct/abdomen")}, prepare.Options{Label: label, Wall: "edge"})
		got := r.Cases[0]
		assert.Equal(t, [2]string{"duodenum", "colon"}, [2]string{got.StartFrom, got.EndFrom})
		assert.Less(t, gapMM(got.Start, 19), 15.0)
		assert.Less(t, gapMM(got.End, 20), 15.0)
		assert.True(t, got.Start[0] < 0 && got.End[0] > 0 && got.Start[2] > got.End[2], "from upper left to lower right")
		assert.True(t, slices.ContainsFunc(got.Repairs, func(r volume.Repair) bool { return r.Kind == volume.Bridged }), "its last piece is joined on")
	}
}
