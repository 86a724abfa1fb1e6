package track

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func TestAScanWithNoMaskIsPreparedAsThePolicysCasesWere(t *testing.T) {
	c := rod()
	s := prepare.Subject{CTVolume: &volume.Volume{Shape: c.Shape, Affine: c.Affine, Data: c.Image}, Start: &volume.World{6, 5, 17}}
	policy, err := agent.BuiltIn()
	require.NoError(t, err)
	got, _, err := Tracker{Policy: policy}.Prepare(t.Context(), s, ScanOptions{SpacingMM: 1})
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

func TestAScanThatWillBeTracedKeepsItsSpacingAndTheValuesAroundItsStart(t *testing.T) {
	scan := &volume.Volume{Shape: volume.Shape{60, 9, 9}, Affine: volume.Affine{{2}, {1: 2}, {2: 3}, {3: 1}}}
	for i := range scan.Shape.Len() {
		scan.Data = append(scan.Data, 100*float32(min(scan.Shape.Voxel(i)[0], 40)))
	}
	s := prepare.Subject{CTVolume: scan, Start: &volume.World{8, 8, 60}}
	got, _, err := Tracker{}.Prepare(t.Context(), s, ScanOptions{})
	require.NoError(t, err)
	assert.Equal(t, 2.0, got.Preparation.SpacingMM)
	assert.Equal(t, [2]float64{700, 3300}, got.Preparation.Window, "13 slices each way")

	got, _, err = Tracker{}.Prepare(t.Context(), s, ScanOptions{Window: [2]float64{5, 9}})
	require.NoError(t, err)
	assert.Equal(t, [2]float64{5, 9}, got.Preparation.Window)

	s.Start[2] = 170
	_, _, err = Tracker{}.Prepare(t.Context(), s, ScanOptions{})
	assert.ErrorContains(t, err, "blank around the start")
}
