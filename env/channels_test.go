package env_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

func TestMaskAndCoarseChannels(t *testing.T) {
	c, rules := tube(), env.Default()
	rules.Channels, rules.HiddenMaskShare = []string{"coarse_image", "mask", "coarse_mask"}, 0.5
	_, r := newRunner(t, rules, env.Options{Lanes: 2}, c, c)
	at := volume.Voxel{5, 7, 21}
	first, err := r.Reset(env.Start{Voxel: at}, env.Start{Case: 1, Voxel: at})
	require.NoError(t, err)

	read := func(v volume.Voxel) (image, mask float32) {
		if !c.Shape.Contains(v) {
			return 0, 0
		} else if c.Seg[c.Shape.Index(v)] {
			mask = 1
		}
		return c.Image[c.Shape.Index(v)], mask
	}
	patch := volume.Shape{8, 8, 8}
	for i := range patch.Len() {
		var want [3]float32
		p := patch.Voxel(i)
		_, want[1] = read(volume.Voxel{at[0] + p[0] - 4, at[1] + p[1] - 4, at[2] + p[2] - 4})
		for k := range 8 {
			image, mask := read(volume.Voxel{2*(at[0]/2+p[0]-4) + k/4, 2*(at[1]/2+p[1]-4) + k/2%2, 2*(at[2]/2+p[2]-4) + k%2})
			want[0], want[2] = want[0]+image/8, want[2]+mask/8
		}
		for channel, value := range []float32{want[0], want[1], want[2], want[0], 0, 0} { // the second case's mask is hidden
			require.InDelta(t, value, first.Observation[channel*patch.Len()+i], 1e-6, "channel %d at %v", channel, p)
		}
	}

	rules.Channels = []string{"image", "gas"}
	_, err = env.New([]*volume.Case{tube()}, rules, env.Options{Lanes: 1})
	assert.ErrorContains(t, err, `it has no array "gas"`)
	rules.Channels = []string{"image", "image"}
	assert.ErrorContains(t, rules.Validate(), `channels holds "image"`)
}
