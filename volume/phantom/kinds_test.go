package phantom_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func ofKind(t *testing.T, kind phantom.Kind, size int, seed uint64) *volume.Case {
	c, err := phantom.Generate(phantom.Options{Kind: kind, Size: size, Seed: seed})
	require.NoError(t, err)
	require.NoError(t, c.Validate())
	return c
}

func TestAFusedPhantomIsAStandardOneWithTheWallInItsMask(t *testing.T) {
	for seed := range uint64(4) {
		plain, fused := generate(t, 0, seed), ofKind(t, phantom.Fused, 0, seed)
		assert.True(t, slices.Equal(plain.Image, fused.Image) && slices.Equal(plain.Seg, fused.Lumen))
		assert.Nil(t, plain.Lumen)
		assert.Less(t, float64(fused.GeodesicStart[fused.Shape.Index(fused.End)]), 0.25*1.5*float64(len(fused.Centerline)))
		assert.True(t, fused.LooksFused())
		assert.False(t, plain.LooksFused())
	}
}

func TestHardPhantomsVary(t *testing.T) {
	filters, withGas := map[string]bool{}, 0
	for seed := range uint64(6) {
		c := ofKind(t, phantom.Hard, 0, seed)
		filters[string(c.Preparation.WallFilter)] = true
		assert.True(t, c.LooksFused())

		var radii []float64 // the distance to the nearest voxel outside the lumen
		for _, p := range c.Centerline {
			radius, at := math.Inf(1), p.Voxel()
			for i := range 11 * 11 * 11 {
				if v := (volume.Voxel{at[0] + i/121 - 5, at[1] + i/11%11 - 5, at[2] + i%11 - 5}); !c.Lumen[c.Shape.Index(v)] {
					radius = min(radius, distance(p, v.Point()))
				}
			}
			radii = append(radii, radius)
		}
		assert.Greater(t, slices.Max(radii)/slices.Min(radii), 1.3)
		assert.GreaterOrEqual(t, slices.Min(radii), 2.0)
		for i, inside := range c.Lumen {
			if inside && c.Image[i] == 0 {
				withGas++
				break
			}
		}
	}
	assert.Len(t, filters, 2, "both polarities")
	assert.GreaterOrEqual(t, withGas, 5)
}

func TestEveryKindAtSmallSizes(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for _, kind := range []phantom.Kind{phantom.Fused, phantom.Hard, phantom.Varied} {
		for seed, size := range []int{32, 33, 40, 47} {
			assert.Equal(t, volume.Shape{size, size, size}, ofKind(t, kind, size, uint64(seed)).Shape)
		}
	}
	_, err := phantom.Generate(phantom.Options{Kind: 9})
	assert.ErrorContains(t, err, "no phantom kind 9")
}

func TestAFullLengthBowel(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	assert.GreaterOrEqual(t, 1.5*float64(len(ofKind(t, phantom.Hard, 192, 0).Centerline)-1), 4000.0)
}
