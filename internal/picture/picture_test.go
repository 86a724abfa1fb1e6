package picture

import (
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// rod is a case of anisotropic voxels with a tube of 3 × 3 × 20 of them along its x axis.
func rod() *volume.Case {
	c := &volume.Case{Shape: volume.Shape{7, 9, 24}, Start: volume.Voxel{3, 4, 2}, End: volume.Voxel{3, 4, 21}}
	c.Affine = volume.Affine{{1, 0, 0, 50}, {0, 1.5, 0, -20}, {0, 0, 2, 600}, {0, 0, 0, 1}}
	c.Seg, c.Image = make([]bool, c.Shape.Len()), make([]float32, c.Shape.Len())
	for i := range c.Seg {
		v := c.Shape.Voxel(i)
		c.Seg[i] = 2 <= v[0] && v[0] <= 4 && 3 <= v[1] && v[1] <= 5 && 2 <= v[2] && v[2] <= 21
		c.Image[i] = float32(v[2])
	}
	return c
}

func decode(t *testing.T, file string) image.Image {
	t.Helper()
	f, err := os.Open(file)
	require.NoError(t, err)
	defer f.Close()
	img, err := png.Decode(f)
	require.NoError(t, err)
	return img
}

// find returns how many pixels of an area are close to a colour, and their mean column.
func find(img image.Image, area image.Rectangle, want color.RGBA) (count int, column float64) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			r, g, b, _ := img.At(x, y).RGBA()
			off := r3.Vec{X: float64(r>>8) - float64(want.R), Y: float64(g>>8) - float64(want.G), Z: float64(b>>8) - float64(want.B)}
			if r3.Norm(off) < 70 {
				count++
				column += (float64(x) - column) / float64(count)
			}
		}
	}
	return count, column
}

var solidPanel = image.Rect(0, panelTop, sliceLeft, panelBottom)

func TestPathOnAPhantomIsSmall(t *testing.T) {
	c, err := phantom.Generate(phantom.Options{Size: 48, Seed: 1})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "path.png")
	require.NoError(t, Path(file, c, c.Centerline[:len(c.Centerline)/2], `a_b $\nonsense{`))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(300_000))
	img := decode(t, file)
	for _, tint := range []color.RGBA{pathColor, centerColor, startColor, endColor} {
		count, _ := find(img, solidPanel, tint)
		assert.Greater(t, count, 100, tint)
	}
}

func TestPatientsRightIsOnTheLeft(t *testing.T) {
	c, file := rod(), filepath.Join(t.TempDir(), "path.png")
	require.NoError(t, Path(file, c, []volume.Point{c.End.Point(), {3, 4, 14}}, ""))
	img := decode(t, file)
	_, start := find(img, solidPanel, startColor)
	_, goal := find(img, solidPanel, endColor)
	assert.Less(t, start+300, goal, "the path starts at End, which is on the patient's right")

	count, path := find(img, image.Rect(0, 0, sliceSide, sliceSide).Add(image.Pt(sliceLeft, panelTop)), pathColor)
	assert.Positive(t, count)
	assert.Less(t, path, float64(sliceLeft+sliceSide/2))
}

func TestPathWithLittleToDraw(t *testing.T) {
	c, file := rod(), filepath.Join(t.TempDir(), "path.png")
	clear(c.Seg)
	c.End, c.Image[0] = c.Start, float32(math.NaN())
	require.NoError(t, Path(file, c, nil, strings.Repeat("long/", 50)))
	assert.Equal(t, image.Rect(0, 0, pathWidth, pathHeight), decode(t, file).Bounds())
}

func TestPathRejectsWhatItCannotPlace(t *testing.T) {
	file := filepath.Join(t.TempDir(), "path.png")
	assert.ErrorContains(t, Path(file, rod(), []volume.Point{{math.NaN()}}, ""), "path.png: cannot place")
	assert.ErrorContains(t, Path(file, &volume.Case{Shape: volume.Shape{2, 2, 2}}, nil, ""), "shape")
	flat := rod()
	flat.Affine[1][1] = 0
	assert.ErrorContains(t, Path(file, flat, nil, ""), "affine")
	assert.NoFileExists(t, file)
}

func TestMeshEnclosesTheMaskFacingOutward(t *testing.T) {
	for _, flip := range []float64{1, -1} {
		c := rod()
		c.Affine[0][0] *= flip
		m, enclosed := newMesh(c), 0.0
		for _, q := range m.quads { // by the divergence theorem
			a, b, c, d := m.vertices[q[0]], m.vertices[q[1]], m.vertices[q[2]], m.vertices[q[3]]
			enclosed += r3.Dot(a, r3.Add(r3.Cross(b, c), r3.Cross(c, d))) / 6
		}
		assert.InEpsilon(t, 3*3*20*1.5*2, enclosed, 0.3)
	}
}

func TestQuantizeKeepsFewColoursAndStaysNearMany(t *testing.T) {
	for levels, tolerance := range map[int]float64{6: 0, 64: 12} {
		img := image.NewRGBA(image.Rect(0, 0, levels, levels))
		for i := range levels * levels {
			img.SetRGBA(i%levels, i/levels, color.RGBA{uint8(i % levels * 4), uint8(i / levels * 4), 9, 255})
		}
		out := quantize(img)
		for i, entry := range out.Pix {
			got := out.Palette[entry].(color.RGBA)
			require.InDeltaSlice(t, img.Pix[4*i:4*i+3], []uint8{got.R, got.G, got.B}, tolerance)
		}
	}
}

func TestCurves(t *testing.T) {
	nan, file := math.NaN(), filepath.Join(t.TempDir(), "curves.png")
	drawn := func(x []float64, series ...Series) bool {
		require.NoError(t, Curves(file, "steps", x, series))
		img := decode(t, file)
		count, _ := find(img, img.Bounds(), centerColor)
		return count > 0
	}
	assert.False(t, drawn(nil))
	assert.False(t, drawn(nil, Series{Name: "no rows"}))
	assert.False(t, drawn([]float64{1, 2, nan}, Series{"no values", []float64{nan, math.Inf(1), 1}}))
	assert.True(t, drawn([]float64{1024}, Series{`one_point $\x{`, []float64{0}}))
	assert.True(t, drawn([]float64{1, 2, 3},
		Series{"gap", []float64{1, nan, 3}}, Series{"flat", []float64{-7, -7, -7}}, Series{"tiny", []float64{0, 1e-320, 0}},
		Series{"huge", []float64{-1e308, 1e99, 1e308}}, Series{"close", []float64{1, 1 + 1e-15, 1}}))
	assert.ErrorContains(t, Curves(file, "steps", []float64{1}, []Series{{Name: "return"}}), "curves.png: return has 0 values")
}

func TestTicksAreRound(t *testing.T) {
	labels := func(low, high float64) (text []string) {
		for _, tick := range roundTicks(low, high) {
			text = append(text, tick.Label)
		}
		return text
	}
	assert.Equal(t, []string{"0", "100k", "200k", "300k", "400k"}, labels(0, 409600))
	assert.Equal(t, []string{"-0.2", "-0.1", "0", "0.1", "0.2", "0.3"}, labels(-0.2, 0.3))
}
