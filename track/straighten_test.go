package track

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// Three scans hold each voxel's own coordinates, so their views tell where each of a view's voxels was taken from.
func TestAStraightenedHelixHasTrueSpacingsAndNoTwist(t *testing.T) {
	const radius, rise = 20.0, 6.0 // for a radian
	var path []volume.World
	for angle := 0.0; angle < 9; angle += 0.1 {
		path = append(path, volume.World{radius * math.Cos(angle), radius * math.Sin(angle), rise * angle})
	}
	var views [3]*volume.Volume
	for axis := range views {
		scan := &volume.Volume{Shape: volume.Shape{40, 90, 90}, Affine: volume.Affine{{-0.8, 0, 0, 36}, {0, 0.8, 0, -36}, {0, 0, 2, -12}, {3: 1}}}
		for i := range scan.Shape.Len() {
			scan.Data = append(scan.Data, float32(scan.Affine.ToWorld(scan.Shape.Voxel(i).Point())[axis]))
		}
		var err error
		views[axis], err = Straighten(t.Context(), scan, path, 16)
		require.NoError(t, err)
	}
	view := views[0]
	source := func(w volume.World) r3.Vec {
		i := view.Shape.Index(view.Affine.ToVoxel(w).Voxel())
		return r3.Vec{X: float64(views[0].Data[i]), Y: float64(views[1].Data[i]), Z: float64(views[2].Data[i])}
	}
	speed, stepMM := math.Hypot(radius, rise), view.Affine[2][2]
	var phases []float64
	for slice := 5; slice < view.Shape[0]-5; slice += 7 {
		z := float64(slice) * stepMM
		sin, cos := math.Sincos(z / speed)
		centre, tangent, normal := source(volume.World{0, 0, z}), r3.Scale(1/speed, r3.Vec{X: -radius * sin, Y: radius * cos, Z: rise}), r3.Vec{X: -cos, Y: -sin}
		require.Less(t, curve.Distance(centre, r3.Vec{X: radius * cos, Y: radius * sin, Z: rise * z / speed}), 0.1)
		u, v := r3.Sub(source(volume.World{4, 0, z}), centre), r3.Sub(source(volume.World{0, 4, z}), centre)
		require.InDelta(t, 16, r3.Dot(r3.Cross(u, v), tangent), 0.01, "square, to scale and not mirrored")
		// A frame with no twist falls behind the normal at the rate of the torsion.
		phases = append(phases, math.Atan2(r3.Dot(u, r3.Cross(tangent, normal)), r3.Dot(u, normal))+z*rise/(speed*speed))
	}
	for _, phase := range phases {
		assert.InDelta(t, 0, math.Remainder(phase-phases[0], 2*math.Pi), 0.01)
	}

	for _, bad := range [][]volume.World{nil, path[:1], {{1e3}, {2e3}}, {{}, {math.NaN()}}} {
		_, err := Straighten(t.Context(), view, bad, 16)
		assert.Error(t, err)
	}
}
