package fodf

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/volume"
)

func TestTheBasisAndTheFrameAreToldFromTheData(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, affine := range []volume.Affine{obliqueGrid(2.5, 2.5, 2.5), obliqueGrid(-2, 2.5, 4), {{-3}, {1: 3}, {2: 3}, {3: 1}}} {
		for _, want := range usualReadings {
			for _, order := range []int{4, 8} {
				sh, stop, _ := crossing(affine, want.basis, want.frame, order, 0)
				for i := range sh.Data {
					sh.Data[i] = 300 * (sh.Data[i] + 0.02*float32(random.NormFloat64()))
				}
				name := fmt.Sprint(want, " at order ", order, " on ", affine)
				field, err := NewField(sh, stop, "", "")
				if want.basis == Descoteaux07 && order == 4 && err != nil { // these fibres are nearly in the plane where DIPY's bases agree
					assert.ErrorIs(t, err, ErrAmbiguous)
				} else if assert.NoError(t, err, name) {
					assert.Equal(t, want, field.reading, name)
					assert.Equal(t, FromData, field.Origin())
				}
				assert.Empty(t, must(NewField(sh, stop, want.basis, want.frame)).Warnings(), name)
			}
		}
	}
}

func TestWhatTheDataContradictIsWarnedOf(t *testing.T) {
	sh, stop, _ := crossing(obliqueGrid(3, 3, 3), Descoteaux07Legacy, VoxelFrame, 8, 0)
	for _, given := range []reading{{Tournier07, WorldFrame}, {Descoteaux07Legacy, WorldFrame}, {Descoteaux07, VoxelFrame}} {
		field := must(NewField(sh, stop, given.basis, given.frame))
		assert.Equal(t, given, field.reading)
		require.Len(t, field.Warnings(), 1, given)
		assert.Contains(t, field.Warnings()[0], "better as descoteaux07_legacy in the voxel frame")
	}
	sh.Writer = "MRtrix"
	field := must(NewField(sh, stop, "", ""))
	assert.Equal(t, usualReadings[0], field.reading)
	assert.Len(t, field.Warnings(), 1)
}

func TestAFrameThatTheDataCannotTellIsAskedFor(t *testing.T) {
	sh, stop := uniformField(obliqueGrid(2, 2, 2), Tournier07.At(8, [3]float64{2. / 7, 3. / 7, 6. / 7}))
	_, err := NewField(sh, stop, "", "")
	require.ErrorIs(t, err, ErrAmbiguous)
	assert.ErrorContains(t, err, "tournier07 in the world frame or tournier07 in the voxel frame")
	assert.Equal(t, Tournier07, must(NewField(sh, stop, "", VoxelFrame)).Basis())
	sh.Writer = "MRtrix"
	field := must(NewField(sh, stop, "", ""))
	assert.Equal(t, []any{Tournier07, WorldFrame, FromHeader}, []any{field.Basis(), field.Frame(), field.Origin()})

	// Along z, every basis gives the same streamlines.
	sh, stop = uniformField(volume.Identity(), Descoteaux07Legacy.At(8, [3]float64{0, 0, 1}))
	assert.Equal(t, Descoteaux07Legacy, must(NewField(sh, stop, "", "")).Basis())
}

func TestASeriesIsNoCoefficients(t *testing.T) {
	p := bundles.Phantom{Shape: volume.Shape{16, 16, 16}, Affine: obliqueGrid(5, 5, 5)}
	stop := &volume.Volume{Shape: p.Shape, Affine: p.Affine, Data: slices.Repeat([]float32{1}, p.Shape.Len())}
	for _, volumes := range []int{15, 28, 66} {
		dwi, _ := seriesOf(p, volumes-1)
		_, err := NewField(dwi, stop, Tournier07, "")
		assert.ErrorContains(t, err, "holds a diffusion series")
	}
}
