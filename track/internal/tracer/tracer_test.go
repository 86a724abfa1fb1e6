package tracer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// helix returns one turn of a tube's axis, in RAS mm, which lies well inside a cube of 24 radii.
func helix(radiusMM float64) (axis curve.Curve) {
	for turn := 0.0; turn <= 1; turn += 0.005 {
		sin, cos := math.Sincos(2 * math.Pi * turn)
		axis = append(axis, r3.Scale(radiusMM, r3.Vec{X: 12 + 6*cos, Y: 12 + 6*sin, Z: 5 + 14*turn}))
	}
	return axis
}

// scanned returns a noisy case of that cube, whose slices are thicker than its pixels.
func scanned(axis curve.Curve, radiusMM float64, value func(radii float64) float64) *volume.Case {
	pixel, random := radiusMM/2.5, rand.New(rand.NewPCG(1, 2))
	c := &volume.Case{Shape: volume.Shape{40, 60, 60}, Affine: volume.Affine{{pixel}, {1: pixel}, {2: 1.5 * pixel}, {3: 1}}}
	for i := range c.Shape.Len() {
		_, distance := axis.Nearest(curve.Vec(c.Affine.ToWorld(c.Shape.Voxel(i).Point())))
		c.Image = append(c.Image, float32(value(distance/radiusMM)+0.02*random.NormFloat64()))
	}
	return c
}

func worldOf(c *volume.Case, points []volume.Point) (line curve.Curve) {
	for _, p := range points {
		line = append(line, curve.Vec(c.Affine.ToWorld(p)))
	}
	return line
}

func TestTubesOfAnyWidthAndContrastAreTracedBothWays(t *testing.T) {
	within := func(radii, edge float64) float64 { return min(max(0.5+2.5*(edge-radii), 0), 1) }
	for name, value := range map[string]func(radii float64) float64{
		"bright":       func(r float64) float64 { return 0.2 + 0.6*within(r, 1) },
		"faintly dark": func(r float64) float64 { return 0.6 - 0.15*within(r, 1) },
		"only a wall":  func(r float64) float64 { return 0.4 + 0.4*(within(r, 1.6)-within(r, 1)) },
	} {
		for _, radiusMM := range []float64{1.5, 14} {
			t.Run(fmt.Sprint(name, radiusMM), func(t *testing.T) {
				if testing.Short() && (name != "bright" || radiusMM < 2) {
					t.Skip("one tube is enough for the race detector")
				}
				axis := helix(radiusMM)
				c, quarter := scanned(axis, radiusMM, value), len(axis)/4
				ahead, behind, err := Trace(t.Context(), c, c.Affine.ToVoxel(curve.World(axis[quarter])).Voxel())
				require.NoError(t, err)
				for end, tube := range map[r3.Vec]Tube{axis[len(axis)-1]: ahead, axis[0]: behind} {
					line := worldOf(c, tube.Axis)
					assert.Less(t, curve.Distance(line[len(line)-1], end), 1.5*radiusMM)
					for _, p := range line[:len(line)-2] {
						_, off := axis.Nearest(p)
						assert.Less(t, off, 0.6*radiusMM)
					}
					assert.InDelta(t, 0.85, stat.Mean(tube.RadiiMM, nil)/radiusMM, 0.15)
					assert.False(t, tube.LeavesImage)
				}
			})
		}
	}
}

func TestATraceEndsAtTheImagesFace(t *testing.T) {
	axis := curve.Curve{{X: 48, Y: 48, Z: -9}, {X: 48, Y: 48, Z: 110}}.Resampled(1)
	c := scanned(axis, 4, func(r float64) float64 { return min(max(3-2.5*r, 0), 1) })
	ahead, behind, err := Trace(t.Context(), c, volume.Voxel{0, 30, 30})
	require.NoError(t, err)
	assert.InDelta(t, 39, ahead.Axis[len(ahead.Axis)-1][0], 1)
	assert.True(t, ahead.LeavesImage)
	assert.Less(t, worldOf(c, behind.Axis).Length(), 2.4, "a slice")
}

func TestNoiseAndABlankImageHoldNoTube(t *testing.T) {
	c, from := scanned(curve.Curve{{}}, 3, func(float64) float64 { return 0.5 }), volume.Voxel{20, 30, 30}
	for range 2 {
		ahead, _, err := Trace(t.Context(), c, from)
		require.NoError(t, err)
		assert.Less(t, worldOf(c, ahead.Axis).Length(), 10.0)
		assert.Equal(t, from.Point(), ahead.Axis[0])
		clear(c.Image)
	}
}

func TestALargeScanIsTracedInLargerVoxels(t *testing.T) {
	scan := &volume.Volume{Shape: volume.Shape{64, 256, 256}, Affine: volume.Affine{{0.5}, {1: 0.5}, {2: 2}, {3: 1}}}
	assert.Equal(t, 0.5, Spacing(scan))
	scan.Shape = volume.Shape{256, 512, 512} // 2²⁵ mm³
	assert.InDelta(t, 1, Spacing(scan), 1e-9)
}
