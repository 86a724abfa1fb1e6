package agent

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func TestACaseOnAnotherScaleIsBroughtToThePolicys(t *testing.T) {
	policy, err := BuiltIn()
	require.NoError(t, err)
	unit := []float32{0, 0.25, 1}
	for name, c := range map[string]struct {
		image, wall []float32
		warnings    int
	}{
		"already scaled": {unit, unit, 0},
		"Hounsfield":     {[]float32{-1000, -50, 900}, unit, 1},
		"bytes":          {[]float32{0, 60, 240}, []float32{0, 60, 240}, 2},
		"z-scores":       {[]float32{-1, 0, 3}, unit, 1},
	} {
		given := &volume.Case{Affine: volume.Identity(), Image: c.image, Wall: c.wall}
		got := policy.Rescaled(given)
		assert.Equal(t, [][]float32{unit, unit}, [][]float32{got.Image, got.Wall}, name)
		assert.Len(t, policy.Mismatches(given), c.warnings, name)
	}

	policy.Preparation.Window = [2]float64{}
	given := &volume.Case{Affine: volume.Identity(), Image: []float32{-1000, -50, 900}, Wall: unit}
	assert.Same(t, given, policy.Rescaled(given), "the policy's own scale is unknown")
	assert.Contains(t, policy.Mismatches(given)[0], "scale them alike")
}

func TestAScalingThatChangesNothingIsNoMismatch(t *testing.T) {
	policy, err := BuiltIn()
	require.NoError(t, err)
	clear(policy.Scaling.Mean)
	clear(policy.Scaling.Std)
	unit := []float32{0, 0.25, 1}
	assert.Empty(t, policy.Mismatches(&volume.Case{Affine: volume.Identity(), Image: unit, Wall: unit}))
	assert.Empty(t, policy.Mismatches(nil))
}
