package bowel

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

// A grid is a box of voxels along R, A and S.
type grid struct {
	shape          volume.Shape
	origin, stepMM r3.Vec
}

func gridAround(axis curve.Curve, marginMM float64, stepMM r3.Vec) grid {
	box := r3.Box{Min: axis[0], Max: axis[0]}
	for _, p := range axis {
		box.Min = r3.Vec{X: min(box.Min.X, p.X-marginMM), Y: min(box.Min.Y, p.Y-marginMM), Z: min(box.Min.Z, p.Z-marginMM)}
		box.Max = r3.Vec{X: max(box.Max.X, p.X+marginMM), Y: max(box.Max.Y, p.Y+marginMM), Z: max(box.Max.Z, p.Z+marginMM)}
	}
	g := grid{origin: box.Min, stepMM: stepMM}
	for axis, length := range g.inVoxels(box.Size()) {
		g.shape[axis] = int(length) + 1
	}
	return g
}

func (g grid) affine() volume.Affine {
	return volume.Affine{{0: g.stepMM.X, 3: g.origin.X}, {1: g.stepMM.Y, 3: g.origin.Y}, {2: g.stepMM.Z, 3: g.origin.Z}, {3: 1}}
}

// inVoxels converts a displacement to (z, y, x).
func (g grid) inVoxels(v r3.Vec) [3]float64 {
	return [3]float64{v.Z / g.stepMM.Z, v.Y / g.stepMM.Y, v.X / g.stepMM.X}
}

func (g grid) cube(sideMM float64) [3]float64 {
	return g.inVoxels(r3.Vec{X: sideMM, Y: sideMM, Z: sideMM})
}

func (g grid) at(v volume.Voxel) r3.Vec {
	return r3.Add(g.origin, r3.Vec{X: float64(v[2]) * g.stepMM.X, Y: float64(v[1]) * g.stepMM.Y, Z: float64(v[0]) * g.stepMM.Z})
}

// inBall visits the voxels within a radius of a point, each with its displacement from that.
func (g grid) inBall(centre r3.Vec, radiusMM float64, visit func(i int, away r3.Vec)) {
	middle, reach := g.inVoxels(r3.Sub(centre, g.origin)), g.cube(radiusMM)
	span := func(axis int, reach float64) (first, end int) {
		return max(int(math.Ceil(middle[axis]-reach)), 0), min(int(math.Floor(middle[axis]+reach))+1, g.shape[axis])
	}
	for z, endZ := span(0, reach[0]); z < endZ; z++ {
		for y, endY := span(1, reach[1]); y < endY; y++ {
			away, row := r3.Sub(g.at(volume.Voxel{z, y, 0}), centre), g.shape.Index(volume.Voxel{z, y, 0})
			left := radiusMM*radiusMM - away.Y*away.Y - away.Z*away.Z
			for x, endX := span(2, math.Sqrt(max(left, 0))/g.stepMM.X); x < endX; x++ {
				visit(row+x, r3.Vec{X: away.X + float64(x)*g.stepMM.X, Y: away.Y, Z: away.Z})
			}
		}
	}
}

// texture returns a smooth random field with a deviation of 1, that changes over about grainMM.
func (g grid) texture(d dice, grainMM float64) []float32 {
	var coarse volume.Shape
	var step [3]float64
	for axis, perCell := range g.cube(grainMM / 2) {
		step[axis] = 1 / max(perCell, 1)
		coarse[axis] = int(float64(g.shape[axis])*step[axis]) + 5
	}
	return filter.Resample(noise(d, coarse, [3]float64{1, 1, 1}), coarse, g.shape, volume.Point{2, 2, 2}, step)
}

// noise returns white noise that is smoothed, and then scaled to a deviation of 1.
func noise(d dice, shape volume.Shape, sigmaVox [3]float64) []float32 {
	values := make([]float32, shape.Len())
	for i := range values {
		values[i] = float32(d.NormFloat64())
	}
	values = filter.Smooth(values, shape, sigmaVox)
	squares := 0.0
	for _, v := range values {
		squares += float64(v * v)
	}
	gain := float32(math.Sqrt(float64(len(values)) / squares))
	for i := range values {
		values[i] *= gain
	}
	return values
}
