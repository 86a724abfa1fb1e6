package track

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func TestAScanWithNoMaskIsPreparedAsThePolicysCasesWere(t *testing.T) {
	c := rod()
	s := prepare.Subject{CTVolume: &volume.Volume{Shape: c.Shape, Affine: c.Affine, Data: c.Image}, Start: &volume.World{6, 5, 17}}
	got, _, err := Tracker{}.Prepare(t.Context(), s, ScanOptions{SpacingMM: 1})
	require.NoError(t, err)
	assert.Equal(t, volume.Voxel{17, 5, 6}, got.Start)
	assert.Equal(t, [2]float64{-150, 250}, got.Preparation.Window)
	assert.Nil(t, got.Seg)
	assert.True(t, Tracker{}.Explores(s))

	for _, tracker := range []Tracker{{Method: ByGeodesic}, once(rodPolicy(t))} {
		_, _, err = tracker.Prepare(t.Context(), s, ScanOptions{})
		assert.ErrorIs(t, err, ErrNeedsMask)
	}
	s.Seg = "mask.nii"
	assert.False(t, Tracker{}.Explores(s))
	assert.True(t, Tracker{Method: ByPolicy}.Explores(s))
}
