//go:build !noasm

package acceptance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func upright(fromZ, toZ float64) synthetic.Tube {
	return rod(r3.Vec{X: 28, Y: 28, Z: fromZ}, r3.Vec{X: 28, Y: 28, Z: toZ}, 5)
}

func TestEachDoubtHasItsReasonAndItsPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	walled := inBox(random, upright(12, 92))
	for i := range walled.scan.CT.Data {
		if z := walled.scan.CT.Shape.Voxel(i)[0]; z == 60 || z == 61 {
			walled.scan.CT.Data[i] = 40
		}
	}
	gapped := inBox(random, upright(30, 80))
	gapped.scan.Erase(func(at r3.Vec) bool { return math.Abs(at.Z-55) < 5 })
	for reason, want := range map[track.Reason]struct {
		scene
		z float64
	}{
		track.CrossesWall: {walled, 60},
		track.MaskBridged: {gapped, 55},
		track.MaskDropped: {inBox(random, upright(12, 40), upright(65, 95)), 40},
		track.TooShort:    {inBox(random, upright(45, 55)), 50},
	} {
		r := byDefault(t, subjectOf(want.scan, want.truth), "")
		require.Equal(t, []track.Reason{reason}, r.reasons())
		assert.InDelta(t, want.z, r.Doubts[0].Position[2], 3, reason)
	}
}

func TestARingIsDoubtedWhereverItsEndsAre(t *testing.T) {
	ring := synthetic.Trace(func(t float64) (r3.Vec, float64) {
		sin, cos := math.Sincos(2 * math.Pi * t)
		return r3.Vec{X: 40 + 28*cos, Y: 40 + 28*sin, Z: 16 + 5*sin}, 4
	})
	scan := synthetic.Vessels(volume.Shape{32, 80, 80}, synthetic.Grid(1, 1, 1), 1, ring)
	for _, last := range []int{25, 60, 150, 250} {
		c := prepared(t, subjectOf(scan, synthetic.Tube{Axis: ring.Axis[:last]}), "")
		for _, tracker := range []track.Tracker{{}, byPolicy(t)} {
			assert.Contains(t, follow(t, tracker, c).reasons(), track.Ring, "%d %s", last, tracker.Method)
		}
	}
}

func TestEndsInMidTubeGiveTheStretchBetweenThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	s := inBox(random, wavy(random, even(6)))
	stretch := s.truth.Axis[150:350]
	r := byDefault(t, subjectOf(s.scan, synthetic.Tube{Axis: stretch}), "")
	assert.InEpsilon(t, stretch.Length(), r.line.Length(), 0.02)
	assert.Less(t, curve.Distance(stretch[0], r.line[0]), 0.01)
	assert.Empty(t, r.Doubts)
}
