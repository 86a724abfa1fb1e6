package score

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/volume"
)

// open returns a case that is all mask, so that only the curves matter.
func open(centerline []volume.Point) *volume.Case {
	shape := volume.Shape{7, 110, 110}
	return &volume.Case{Shape: shape, Affine: volume.Identity(), Seg: slices.Repeat([]bool{true}, shape.Len()), Centerline: centerline}
}

func TestAPathThatTurnsOffAtRightAngles(t *testing.T) {
	// It follows 40 of 100 mm, and then goes 30 mm sideways.
	m := Measure(open(flat(0, 0, 0, 100)), Episode{Path: flat(0, 0, 0, 40, 30, 40)})
	assert.InDelta(t, 70, m.LengthMM, 1e-9)
	assert.InDelta(t, 0.4, *m.TrackedFraction, 1e-9)
	assert.InDelta(t, 40, *m.MaxLengthMM, 1e-9)
	assert.InDelta(t, 50.0/70, *m.Precision, 0.005)
	assert.InDelta(t, 50.0/100, *m.Recall, 0.005)
	assert.InDelta(t, (30*15.0/70+60*30.0/100)/2, *m.CurveDistanceMM, 1e-9)
}

func TestConcentricArcs(t *testing.T) {
	arc := func(radius float64, count int) (points []volume.Point) {
		for i := range count + 1 {
			sin, cos := math.Sincos(math.Pi * float64(i) / float64(count))
			points = append(points, volume.Point{3, radius * sin, 55 + radius*cos})
		}
		return points
	}
	for gap, within := range map[float64]float64{3: 1, 9.9: 1, 10.1: 0} {
		m := arrive(open(arc(40, 300)), arc(40+gap, 217))
		assert.InDelta(t, math.Pi*(40+gap), m.LengthMM, 0.01)
		assert.InDelta(t, math.Pi*40, *m.MaxLengthMM, 0.1)
		assert.InDelta(t, gap, *m.CurveDistanceMM, 0.01)
		assert.InDelta(t, within, *m.Precision, 1e-9)
		assert.InDelta(t, within, *m.Recall, 1e-9)
	}
}

func TestASummaryTakesDiceWhereThereIsNoCentreline(t *testing.T) {
	got := Summarize(Metrics{Success: true, TrackedFraction: new(1.0), Dice: 0.5}, Metrics{Dice: 0.25})
	assert.Equal(t, Summary{SuccessRate: 0.5, TrackedFraction: 0.625, Dice: 0.375}, got)
}
