package fodf

import (
	"errors"
	"fmt"
	"math"

	"github.com/clew/clew/volume"
)

// gridToleranceVox is how far apart two grids' voxels may lie, since files round their affines.
const gridToleranceVox = 0.01

// A stopGrid places the stopping map, which is 0 beyond its own grid.
type stopGrid struct {
	shape volume.Shape
	// If isOwn, toVoxel takes the field's voxels, as (z, y, x, 1), to the map's. Otherwise the grids are one.
	isOwn   bool
	toVoxel [3][4]float32
}

// newStopMap copies a map, with 0 for each value that is not finite, and counts those. If the field's voxels are among the map's, in
// whatever order, it is put on the field's grid, where the results are the same to the bit.
func newStopMap(stop *volume.Volume, shape volume.Shape, affine volume.Affine) (g stopGrid, values []float32, unusable map[int]bool, err error) {
	switch count, err := countVolumes(stop); {
	case err != nil:
		return g, nil, nil, err
	case count != 1:
		return g, nil, nil, fmt.Errorf("it has %d volumes: give one, such as FA or a mask", count)
	}
	inMap := func(p volume.Point) volume.Point { return stop.Affine.ToVoxel(affine.ToWorld(p)) }
	var linear, rounded [3][4]float64
	origin, drift := inMap(volume.Point{}), 0.0
	for axis := range 3 {
		linear[axis][3], rounded[axis][3] = origin[axis], math.Round(origin[axis])
		drift += math.Abs(origin[axis] - rounded[axis][3])
		for from := range 3 {
			var unit volume.Point
			unit[from] = 1
			linear[axis][from] = inMap(unit)[axis] - origin[axis]
			rounded[axis][from] = min(max(math.Round(linear[axis][from]), -1), 1)
			drift += float64(shape[from]) * math.Abs(linear[axis][from]-rounded[axis][from])
		}
	}
	if g.shape, g.isOwn = shape, !(drift <= gridToleranceVox); g.isOwn {
		g.shape, rounded = stop.Shape, [3][4]float64{{0: 1}, {1: 1}, {2: 1}}
		for axis := range linear {
			for k, x := range linear[axis] {
				g.toVoxel[axis][k] = float32(x)
			}
		}
	}
	values, unusable = make([]float32, g.shape.Len()), map[int]bool{}
	overlaps := false
	for i := range values {
		v := g.shape.Voxel(i).Point()
		var source volume.Voxel
		for axis, a := range rounded {
			source[axis] = int(a[0]*v[0] + a[1]*v[1] + a[2]*v[2] + a[3])
		}
		if !stop.Shape.Contains(source) {
			continue
		}
		overlaps = overlaps || !g.isOwn || shape.Contains(affine.ToVoxel(stop.Affine.ToWorld(v)).Voxel())
		if value := stop.Data[stop.Shape.Index(source)]; math.Abs(float64(value)) <= maxValue {
			values[i] = value
		} else {
			unusable[i] = true
		}
	}
	if !overlaps && !stop.Shape.Contains(inMap(volume.Voxel{shape[0] / 2, shape[1] / 2, shape[2] / 2}.Point()).Voxel()) {
		return g, nil, nil, errors.New("it lies outside the field: check that both are of one subject, and in one space")
	}
	return g, values, unusable, nil
}

func within32(shape volume.Shape, p *[3]float32) bool {
	return p[0] >= -0.5 && p[0] < float32(shape[0])-0.5 && p[1] >= -0.5 && p[1] < float32(shape[1])-0.5 &&
		p[2] >= -0.5 && p[2] < float32(shape[2])-0.5
}

// at takes a point inside the field. It interpolates between differences, so that a flat map gives exactly its value, which may be
// the threshold.
func (g *stopGrid) at(m []float32, p *[3]float32) float32 {
	if g.isOwn {
		var own [3]float32
		for axis, a := range &g.toVoxel {
			own[axis] = dot32([3]float32(a[:3]), *p) + a[3]
		}
		if !within32(g.shape, &own) {
			return 0
		}
		return g.between(m, &own)
	}
	return g.between(m, p)
}

func (g *stopGrid) between(m []float32, p *[3]float32) float32 {
	x0, x1, wx := straddle(p[2], g.shape[2], 1)
	y0, y1, wy := straddle(p[1], g.shape[1], g.shape[2])
	z0, z1, wz := straddle(p[0], g.shape[0], g.shape[2]*g.shape[1])
	near := lerp(lerp(m[z0+y0+x0], m[z0+y0+x1], wx), lerp(m[z0+y1+x0], m[z0+y1+x1], wx), wy)
	far := lerp(lerp(m[z1+y0+x0], m[z1+y0+x1], wx), lerp(m[z1+y1+x0], m[z1+y1+x1], wx), wy)
	return lerp(near, far, wz)
}

func lerp(a, b, weight float32) float32 { return a + float32((b-a)*weight) }
