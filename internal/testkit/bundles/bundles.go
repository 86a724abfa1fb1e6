// Package bundles makes a synthetic fODF field for tests and benchmarks: a straight bundle of fibres that crosses
// a curved one, with no noise.
package bundles

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/volume"
)

// Threshold is the value of the stopping map at the bundles' edge.
const Threshold = 0.25

// A Phantom is the bundles on a grid. They are laid out along the voxel axes, in a box of 96 mm.
type Phantom struct {
	Shape  volume.Shape
	Affine volume.Affine
	Order  int
	// Harmonics gives the basis functions at a unit vector.
	Harmonics func(order int, v [3]float64) []float64
	// World gives the fibres' directions along the world axes, and not the voxel axes.
	World bool
}

// Standard returns the phantom at order 8, on 48³ voxels of 2 mm.
func Standard(harmonics func(order int, v [3]float64) []float64) Phantom {
	return Phantom{
		Shape: volume.Shape{48, 48, 48}, Affine: volume.Affine{{2, 0, 0, -47}, {0, 2, 0, -45}, {0, 0, 2, -49}, {0, 0, 0, 1}},
		Order: 8, Harmonics: harmonics,
	}
}

// A fibre is one bundle as seen from a point.
type fibre struct {
	along            r3.Vec
	fraction, weight float64
}

func fibresAt(mm r3.Vec) [2]fibre {
	fraction := func(radiusMM, distanceMM float64) float64 { return min(max((radiusMM-distanceMM)/2+0.5, 0), 1) }

	along := r3.Unit(r3.Vec{X: 1, Y: 0.13, Z: 0.08})
	straight := fibre{along, fraction(9, r3.Norm(r3.Cross(r3.Sub(mm, r3.Vec{X: 47, Y: 40, Z: 46}), along))), 1}

	normal, fromCentre := r3.Unit(r3.Vec{X: -0.08, Y: -0.05, Z: 1}), r3.Sub(mm, r3.Vec{X: 4, Y: 6, Z: 42})
	tangent := r3.Cross(normal, fromCentre)
	return [2]fibre{straight, {r3.Unit(tangent), fraction(8, math.Hypot(r3.Norm(tangent)-62, r3.Dot(fromCentre, normal))), 0.8}}
}

// Volumes returns the coefficients and the stopping map.
func (p Phantom) Volumes() (sh, stop *volume.Volume) {
	voxels, spacing := p.Shape.Len(), p.Affine.SpacingMM()
	sh = &volume.Volume{Shape: p.Shape, Affine: p.Affine, Data: make([]float32, voxels*(p.Order+1)*(p.Order+2)/2)}
	stop = &volume.Volume{Shape: p.Shape, Affine: p.Affine, Data: make([]float32, voxels)}
	for i := range voxels {
		v := p.Shape.Voxel(i).Point()
		for _, f := range fibresAt(r3.Vec{X: v[2] * spacing[2], Y: v[1] * spacing[1], Z: v[0] * spacing[0]}) {
			if f.fraction == 0 {
				continue
			}
			stop.Data[i] = max(stop.Data[i], float32(f.fraction))
			along := [3]float64{f.along.X, f.along.Y, f.along.Z}
			if p.World {
				for row := range along {
					a := p.Affine[row]
					along[row] = a[0]*f.along.X/spacing[2] + a[1]*f.along.Y/spacing[1] + a[2]*f.along.Z/spacing[0]
				}
			}
			l := 0
			for k, y := range p.Harmonics(p.Order, along) {
				if k == (l+1)*(l+2)/2 {
					l += 2
				}
				sh.Data[k*voxels+i] += float32(f.weight * f.fraction * 0.6 * math.Exp(-0.025*float64(l*(l+1))) * y)
			}
		}
	}
	return sh, stop
}

// Above returns a mask of the voxels whose value is over the level.
func Above(v *volume.Volume, level float32) *volume.Volume {
	mask := &volume.Volume{Shape: v.Shape, Affine: v.Affine, Data: make([]float32, len(v.Data))}
	for i, value := range v.Data {
		if value > level {
			mask.Data[i] = 1
		}
	}
	return mask
}

// Core returns a mask of the voxels that lie wholly in a bundle.
func Core(stop *volume.Volume) *volume.Volume { return Above(stop, 0.999) }

// Seeds returns side³ evenly spaced points in each voxel of a mask, as MRtrix's -seed_grid_per_voxel does.
func Seeds(mask *volume.Volume, side int) (seeds []volume.World) {
	cell := volume.Shape{side, side, side}
	for i, in := range mask.Data {
		for k := 0; in != 0 && k < cell.Len(); k++ {
			p := mask.Shape.Voxel(i).Point()
			for axis, n := range cell.Voxel(k) {
				p[axis] += (float64(n)+0.5)/float64(side) - 0.5
			}
			seeds = append(seeds, mask.Affine.ToWorld(p))
		}
	}
	return seeds
}
