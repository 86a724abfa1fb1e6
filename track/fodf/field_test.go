package fodf

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func TestNewFieldRefuses(t *testing.T) {
	ofCount := func(n int) func(sh, stop *volume.Volume) {
		return func(sh, _ *volume.Volume) { sh.Data = make([]float32, n*sh.Shape.Len()) }
	}
	for message, spoil := range map[string]func(sh, stop *volume.Volume){
		"44 volumes, which fits no even order of spherical harmonics: order 6 has 28 and order 8 has 45": ofCount(44),
		"10 volumes, which fits no even order": ofCount(10),
		"one volume":                           ofCount(1),
		"0 values":                             ofCount(0),
		"keep the first 3321":                  ofCount(3486),
		"singular":                             func(sh, _ *volume.Volume) { sh.Affine[0][0] = 0 },
		"stopping map: it has 6 volumes":       func(sh, stop *volume.Volume) { *stop = *sh },
		"lies outside the field":               func(_, stop *volume.Volume) { stop.Affine[1][3] += 50.5 },
	} {
		sh, stop := uniformField(volume.Identity(), make([]float64, 6))
		spoil(sh, stop)
		_, err := NewField(sh, stop, "", "")
		assert.ErrorContains(t, err, message)
	}

	sh, stop := uniformField(volume.Identity(), make([]float64, 6))
	_, err := NewField(sh, nil, "", "")
	assert.ErrorContains(t, err, "the stopping map: it is missing")
	_, err = NewField(sh, stop, "mrtrix", "")
	assert.ErrorContains(t, err, "tournier07 (MRtrix3's)")
	_, err = NewField(sh, stop, "", "scanner")
	assert.ErrorContains(t, err, "world (MRtrix's)")
	stop.Affine[0][3] += 1e-4
	_, err = NewField(sh, stop, "", "")
	assert.NoError(t, err, "a rounded affine is the same grid")
}

func TestFrameFollowsTheBasis(t *testing.T) {
	sh, stop := uniformField(volume.Identity(), make([]float64, 6))
	for i, want := range []Frame{VoxelFrame, VoxelFrame, WorldFrame, WorldFrame} {
		assert.Equal(t, want, must(NewField(sh, stop, bases[i], "")).Frame())
	}
}

func TestAVoxelThatIsNotFiniteIsAnEmptyOne(t *testing.T) {
	sh, stop, seeds := crossing(obliqueGrid(3, 3, 3), Descoteaux07Legacy, VoxelFrame, 8, 40)
	var results [2][]line
	for i, bad := range []float32{0, float32(math.NaN())} {
		for _, seed := range seeds[:3] {
			for k := range 45 {
				sh.Data[k*sh.Shape.Len()+sh.Shape.Index(sh.Affine.ToVoxel(seed).Voxel())] = 0
			}
			sh.Data[17*sh.Shape.Len()+sh.Shape.Index(sh.Affine.ToVoxel(seed).Voxel())] = bad
		}
		stop.Data[sh.Shape.Index(sh.Affine.ToVoxel(seeds[3]).Voxel())] = bad
		field := must(NewField(sh, stop, "", ""))
		require.Equal(t, 4*i, field.UnusableVoxels())
		results[i] = propagate(t, must(NewGetter(field, Options{Threshold: bundles.Threshold})), track.PropagatorOptions{}, seeds)
	}
	require.GreaterOrEqual(t, len(results[0]), 40)
	require.Equal(t, results[0], results[1])
}
