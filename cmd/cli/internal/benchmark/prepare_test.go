package benchmark

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func TestCoilGrowsWithTheScan(t *testing.T) {
	full, double := len(coil(volume.World{410, 410, 600}, apart)), len(coil(volume.World{410, 410, 1200}, apart))
	assert.InEpsilon(t, 6000, 2*full, 0.05)
	assert.InEpsilon(t, 2*full, double, 0.05)
}

func TestAbdomenHoldsOneUnfusedTube(t *testing.T) {
	shape := volume.Shape{136, 192, 128}
	s := abdomen(shape, apart)
	_, report, err := prepare.Cases(t.Context(), []prepare.Subject{s}, prepare.Options{SpacingMM: caseSpacingMM, Wall: "bright"})
	require.NoError(t, err)
	got := report.Cases[0]
	assert.Equal(t, 1, got.Pieces)
	assert.InDelta(t, lumenRadiusMM, got.RadiusMM, 0.6)
	// Four runs and three turns; the geodesic cuts each of the six corners by up to two radii.
	lengthMM := 4*0.44*128*0.8 + 3*loopPitchMM
	assert.Greater(t, got.LengthMM, lengthMM-6*2*lumenRadiusMM)
	assert.Less(t, got.LengthMM, lengthMM)
	assert.Greater(t, report.WallScores["bright"], 0.7)
}

func BenchmarkPrepare(b *testing.B) {
	s := abdomen(volume.Shape{300, 512, 512}, apart)
	for b.Loop() {
		_, _, err := prepare.Cases(b.Context(), []prepare.Subject{s}, prepare.Options{SpacingMM: caseSpacingMM, Wall: "bright"})
		require.NoError(b, err)
	}
}
