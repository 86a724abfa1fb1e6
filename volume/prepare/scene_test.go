package prepare_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/niftitest"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// A field is an anatomy, defined everywhere in the world.
type field func(w volume.World) float32

// A lattice is a grid on which to save one.
type lattice struct {
	shape  volume.Shape
	affine volume.Affine
}

// box covers 48×48×96 mm around the origin.
var box = lattice{volume.Shape{64, 48, 48}, volume.Affine{{1, 0, 0, -23.5}, {0, 1, 0, -23.5}, {0, 0, 1.5, -47.25}, {0, 0, 0, 1}}}

func (l lattice) sample(f field) *volume.Volume {
	data := make([]float32, l.shape.Len())
	for i := range data {
		data[i] = f(l.affine.ToWorld(l.shape.Voxel(i).Point()))
	}
	return &volume.Volume{Shape: l.shape, Affine: l.affine, Data: data}
}

func (l lattice) save(t *testing.T, f field) string {
	return store(t, filepath.Join(t.TempDir(), "volume.nii"), l.sample(f))
}

func store(t *testing.T, path string, v *volume.Volume) string {
	return niftitest.Write(t, path, v.Shape, v.Affine, v.Data)
}

// offAxis is the distance from a line that leans a little from the z axis.
func offAxis(w volume.World) float64 { return math.Hypot(w[0]-3-w[2]/8, w[1]+2) }

// rod is the mask of a tube along that line, cut flat at z = ±36.
func rod(radiusMM float64) field {
	return func(w volume.World) float32 { return flag(offAxis(w) < radiusMM && math.Abs(w[2]) < 36) }
}

func flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

// scanOf is the image of a mask, with two intensities.
func scanOf(mask field, lumen, background float32) field {
	return func(w volume.World) float32 { return background + (lumen-background)*mask(w) }
}

func noisy(f field, sigma float64) field {
	r := rand.New(rand.NewPCG(1, 1))
	return func(w volume.World) float32 { return f(w) + float32(sigma*r.NormFloat64()) }
}

func subjectOf(t *testing.T, mask field) prepare.Subject {
	return prepare.Subject{CT: box.save(t, noisy(scanOf(mask, 100, -80), 10)), Seg: box.save(t, mask)}
}

// one prepares a subject, and checks what must hold of every case.
func one(t *testing.T, s prepare.Subject, o prepare.Options) (*volume.Case, *prepare.Report) {
	t.Helper()
	cases, report, err := prepare.Cases(t.Context(), []prepare.Subject{s}, o)
	require.NoError(t, err)
	c := cases[0]
	require.NoError(t, c.Validate())
	for i, inside := range c.Seg {
		if inside != (c.GeodesicStart[i] >= 0) || inside != (c.GeodesicEnd[i] >= 0) {
			t.Fatalf("the geodesics and the mask differ at %v", c.Shape.Voxel(i))
		}
		if min(c.Image[i], c.Wall[i]) < 0 || max(c.Image[i], c.Wall[i]) > 1 {
			t.Fatalf("a channel leaves 0..1 at %v", c.Shape.Voxel(i))
		}
	}
	for _, peak := range c.Peaks {
		require.True(t, c.Seg[c.Shape.Index(peak)])
	}
	return c, report
}

func distance(a, b volume.World) float64 {
	return math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2])
}

func at(c *volume.Case, data []float32, w volume.World) float32 {
	return data[c.Shape.Index(c.Affine.ToVoxel(w).Voxel())]
}

func volumeMM3(c *volume.Case) float64 {
	total := 0.0
	for _, inside := range c.Seg {
		total += float64(flag(inside)) * math.Pow(c.Preparation.SpacingMM, 3)
	}
	return total
}
