package volume

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decodePicture(t *testing.T, encoded []byte) *image.Paletted {
	img, err := png.Decode(bytes.NewReader(encoded))
	require.NoError(t, err)
	return img.(*image.Paletted)
}

// rampVolume returns a volume whose values rise toward the patient's right, front and head, ever faster.
func rampVolume(shape Shape, a Affine) *Volume {
	v := &Volume{Shape: shape, Affine: a}
	for i := range shape.Len() {
		w := a.ToWorld(shape.Voxel(i).Point())
		v.Data = append(v.Data, float32(w[0]+2*w[1]+4*w[2]))
	}
	return v
}

func TestSlicesAreTurnedAsARadiologistSeesThem(t *testing.T) {
	want := rampVolume(Shape{5, 5, 5}, Identity()).PNG()
	img := decodePicture(t, want)
	for panel := range 3 {
		left, right := panel*(panelSide+panelGap), panel*(panelSide+panelGap)+panelSide-1
		assert.Greater(t, img.ColorIndexAt(left, 0), img.ColorIndexAt(right, 0))
		assert.Greater(t, img.ColorIndexAt(right, 0), img.ColorIndexAt(right, panelSide-1))
	}
	permutedAndFlipped := Affine{{0, -1, 0, 4}, {0, 0, 1, 0}, {-1, 0, 0, 4}, {0, 0, 0, 1}}
	assert.True(t, bytes.Equal(want, rampVolume(Shape{5, 5, 5}, permutedAndFlipped).PNG()))
}

func TestSlicesKeepTheirProportionsInMillimetres(t *testing.T) {
	thick := Identity()
	thick[2][2] = 2
	img := decodePicture(t, (&Volume{Shape: Shape{2, 8, 8}, Affine: thick, Data: make([]float32, 128)}).PNG())
	assert.Equal(t, 2*panelSide*panelSide, bytes.Count(img.Pix, []byte{0}), "one whole panel and two halves")
}

func TestEachArrayOfAVolumeGetsARow(t *testing.T) {
	for arrays, rows := range map[int]int{1: 1, 3: 3, 9: 4} {
		img := decodePicture(t, (&Volume{Shape: Shape{2, 2, 2}, Data: make([]float32, 8*arrays)}).PNG())
		assert.Equal(t, rows*(panelSide+panelGap)-panelGap, img.Rect.Dy())
	}
}

func TestCaseIsSlicedThroughItsMask(t *testing.T) {
	c := &Case{Shape: Shape{8, 8, 8}, Affine: Identity(), Image: make([]float32, 512), Wall: make([]float32, 512), Seg: make([]bool, 512)}
	c.Seg[c.Shape.Index(Voxel{1, 2, 6})] = true
	img := decodePicture(t, c.PNG())
	assert.Equal(t, 2*panelSide+panelGap, img.Rect.Dy())
	assert.Equal(t, 3*4*(panelSide/8-1), bytes.Count(img.Pix, []byte{outlineIndex}), "a square in each of three panels")
}

func TestOddValuesStillGivePictures(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, value := range []interface{ PNG() []byte }{
		(*Volume)(nil), (*Case)(nil), &Volume{}, &Case{},
		&Volume{Shape: Shape{2, 2, 2}, Data: []float32{1}},
		&Volume{Shape: Shape{-1, -1, 1}, Data: []float32{1}},
		&Volume{Shape: Shape{math.MaxInt, math.MaxInt, 1}, Data: []float32{1}},
		&Volume{Shape: Shape{1, 1, 2}, Affine: Affine{{math.NaN()}}, Data: []float32{nan, inf}},
		&Case{Shape: Shape{2, 2, 2}, Image: slices.Repeat([]float32{7}, 8), Seg: []bool{true}},
	} {
		assert.False(t, decodePicture(t, value.PNG()).Rect.Empty())
	}
}
