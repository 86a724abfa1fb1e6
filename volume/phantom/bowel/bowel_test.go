package bowel

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

func simulated(t *testing.T, o Options) *Scan {
	s, err := Simulate(o)
	require.NoError(t, err)
	return s
}

// along returns a volume's values on the centreline.
func along(s *Scan, v *volume.Volume) (values []float64) {
	for _, p := range s.Centerline {
		values = append(values, float64(v.Data[v.Shape.Index(v.Affine.ToVoxel(p).Voxel())]))
	}
	return values
}

// nearness returns for each point its distance from the nearest other loop, over their two radii.
func nearness(s *Scan) (shares []float64) {
	const ownPoints = 35
	line := curve.Of(s.Centerline)
	for i, p := range line {
		least := math.Inf(1)
		for j, q := range line {
			if max(i-j, j-i) > ownPoints {
				least = min(least, curve.Distance(p, q)/(s.RadiiMM[i]+s.RadiiMM[j]))
			}
		}
		shares = append(shares, least)
	}
	return shares
}

func TestScansAreAsDescribed(t *testing.T) {
	var touching, slicesMM, radii, contents, masked []float64
	for seed := range uint64(16) {
		s := simulated(t, Options{Seed: seed, LengthMM: 1200})
		assert.InEpsilon(t, 1200, curve.Of(s.Centerline).Length(), 0.04)
		require.Len(t, s.RadiiMM, len(s.Centerline))
		assert.Equal(t, s.CT.Shape, s.Mask.Shape)
		assert.Equal(t, s.CT.Affine, s.Mask.Affine)

		near := nearness(s)
		assert.Greater(t, slices.Min(near), 0.5, "loops are pressed together, but never pass through each other")
		touching = append(touching, float64(len(slices.DeleteFunc(near, func(x float64) bool { return x > 1.1 })))/float64(len(s.Centerline)))
		masked = append(masked, stat.Mean(along(s, s.Mask), nil))
		slicesMM, radii, contents = append(slicesMM, s.CT.Affine[2][2]), append(radii, s.RadiiMM...), append(contents, along(s, s.CT)...)

		// The mask holds about what the tube does.
		tubeMM3, spacing, voxels := 0.0, s.Mask.Affine.SpacingMM(), 0.0
		for _, r := range s.RadiiMM {
			tubeMM3 += math.Pi * r * r * pointMM
		}
		for _, inside := range s.Mask.Data {
			voxels += float64(inside)
		}
		assert.InDelta(t, 0.9, voxels*spacing[0]*spacing[1]*spacing[2]/tubeMM3, 0.6, seed)
	}
	assert.Greater(t, stat.Mean(touching, nil), 0.65)
	assert.Greater(t, slices.Min(masked), 0.9)
	assert.Less(t, slices.Min(masked), 0.99, "some masks have gaps")
	assert.True(t, slices.Min(slicesMM) <= 1 && slices.Max(slicesMM) >= 4, slicesMM)
	assert.True(t, slices.Min(radii) < 4 && slices.Max(radii) > 14, "from collapsed to dilated")
	assert.True(t, slices.Min(contents) < -900 && slices.Max(contents) > 200, "from gas to contrast")
	slices.Sort(contents)
	assert.InDelta(t, 35, contents[len(contents)/2], 35, "and mostly fluid")
}

func TestASeedGivesOneScan(t *testing.T) {
	o := Options{Seed: 3, LengthMM: 300}
	first := simulated(t, o)
	assert.Equal(t, first, simulated(t, o))
	o.Seed++
	assert.NotEqual(t, first.Centerline, simulated(t, o).Centerline)
}

func TestABowelIsLaidIntoAGivenScan(t *testing.T) {
	const boneHU = 700
	shape := volume.Shape{60, 60, 60}
	background := &volume.Volume{Shape: shape, Affine: volume.Affine{{-9, 0, 0, 900}, {1: 9}, {2: 9}, {3: 1}}, Data: slices.Repeat([]float32{boneHU}, shape.Len())}
	s := simulated(t, Options{LengthMM: 300, Background: background})
	assert.InDelta(t, boneHU, s.CT.Data[0], 120)
	assert.Less(t, stat.Mean(along(s, s.CT), nil), 550.0)
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, o := range []Options{{LengthMM: 299}, {LengthMM: 8001}, {LengthMM: math.NaN()}, {Background: &volume.Volume{}}} {
		_, err := Simulate(o)
		assert.Error(t, err, "%+v", o)
	}
}
