package cli

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func TestACaseFromAnotherProgramIsTrackedAndScored(t *testing.T) {
	t.Chdir(t.TempDir())
	c, err := phantom.Generate(phantom.Options{Size: 40, Seed: 3})
	require.NoError(t, err)
	c.Preparation = volume.Preparation{}
	for i, v := range c.Image {
		c.Image[i] = 400*v - 150
	}
	slices.Reverse(c.Centerline)
	require.NoError(t, volume.WriteCase("hu.npz", c))

	var result struct {
		Successes int
		Cases     []struct {
			Tracked float64 `json:"tracked_fraction"`
		}
	}
	o := clew(t, "eval", "hu.npz", "--rollouts", "1", "--json")
	o.decode(t, &result)
	assert.Contains(t, o.stderr, "-150 to 250 is taken as 0 to 1")
	assert.Equal(t, 2, result.Successes)
	assert.Greater(t, result.Cases[0].Tracked, 0.95)

	for i := range c.Centerline {
		slices.Reverse(c.Centerline[i][:])
	}
	require.NoError(t, volume.WriteCase("xyz.npz", c))
	assert.Contains(t, clew(t, "eval", "xyz.npz", "--method", "geodesic").ok(t).stderr, "must be (z,y,x) voxels")
}
