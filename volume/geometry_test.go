package volume_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/volume"
)

func TestAffineMapsBothWays(t *testing.T) {
	// x steps 5 mm obliquely, y steps 10 mm, and z steps 2 mm downward.
	a := volume.Affine{{3, -8, 0, 10}, {4, 6, 0, 20}, {0, 0, -2, 30}, {0, 0, 0, 1}}
	p, w := volume.Point{1, 2, 0.5}, volume.World{-4.5, 34, 28}
	assert.Equal(t, w, a.ToWorld(p))
	assert.Equal(t, p, a.ToVoxel(w))
	assert.Equal(t, [3]float64{2, 10, 5}, a.SpacingMM())
}

func TestNearestVoxel(t *testing.T) {
	assert.Equal(t, volume.Voxel{0, -1, 3}, volume.Point{-0.5, -0.51, 2.5}.Voxel())
	for _, x := range []float64{math.NaN(), math.Inf(1), 1e300} {
		assert.False(t, volume.Shape{9, 9, 9}.Contains(volume.Point{1, x, 1}.Voxel()))
	}
}
