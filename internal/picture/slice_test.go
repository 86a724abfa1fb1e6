package picture

import (
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

func TestSlicesShowAnatomyAsLetteredHoweverItIsStored(t *testing.T) {
	// A bright ball of radius 12 mm lies 4 mm to the patient's right, 6 to the front and 8 toward the head.
	ball := r3.Vec{X: 4, Y: 6, Z: 8}
	offsetMM := map[string]float64{"R": 4, "L": -4, "A": 6, "P": -6, "S": 8, "I": -8}
	for name, affine := range map[string]volume.Affine{
		"RAS":                   {{1, 0, 0, -24}, {0, 1, 0, -24}, {0, 0, 1, -24}, {0, 0, 0, 1}},
		"mirrored, anisotropic": {{-1, 0, 0, 24}, {0, 1.5, 0, -36}, {0, 0, 2, -48}, {0, 0, 0, 1}},
		"permuted, oblique":     {{0, 0.8, -1.2, 9.6}, {0, 0.6, 1.6, -52.8}, {-1, 0, 0, 24}, {0, 0, 0, 1}},
	} {
		c := &volume.Case{Shape: volume.Shape{49, 49, 49}, Affine: affine}
		c.Seg, c.Image = make([]bool, c.Shape.Len()), make([]float32, c.Shape.Len())
		for i := range c.Image {
			c.Image[i] = float32(12.5 - r3.Norm(r3.Sub(curve.Vec(affine.ToWorld(c.Shape.Voxel(i).Point())), ball)))
		}
		for i, plane := range planes {
			img := image.NewRGBA(image.Rect(0, 0, 100, 100))
			drawSlice(img, c, camera{right: plane.right, up: plane.up, pixelsPerMM: 2, panel: img.Rect}, 0, 1)
			var lit image.Rectangle
			for k := range 100 * 100 {
				if img.Pix[4*k] > 108 {
					lit = lit.Union(image.Rect(k%100, k/100, k%100+1, k/100+1))
				}
			}
			right, up := sideName(plane.right), sideName(plane.up)
			assert.Equal(t, []string{"LA", "LS", "PS"}[i], right+up)
			assert.InDelta(t, 50+2*offsetMM[right], float64(lit.Min.X+lit.Max.X)/2, 1, name)
			assert.InDelta(t, 50-2*offsetMM[up], float64(lit.Min.Y+lit.Max.Y)/2, 1, name)
			assert.LessOrEqual(t, math.Abs(float64(lit.Dx()-lit.Dy())), 2.0, "%s: the ball is round", name)
		}
	}
}
