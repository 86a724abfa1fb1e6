package synthetic

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// A Tube is a true centreline in RAS millimetres, with the radius to the outside of the wall at each point.
type Tube struct {
	Axis    curve.Curve
	RadiiMM []float64
}

// Trace returns the tube that shape describes as t runs from 0 to 1.
func Trace(shape func(t float64) (at r3.Vec, radiusMM float64)) (tube Tube) {
	const points = 500
	for i := range points + 1 {
		at, radius := shape(float64(i) / points)
		tube.Axis, tube.RadiiMM = append(tube.Axis, at), append(tube.RadiiMM, radius)
	}
	return tube
}

// Ends returns the first and last points of the axis.
func (t Tube) Ends() (start, end *volume.World) {
	return new(curve.World(t.Axis[0])), new(curve.World(t.Axis[len(t.Axis)-1]))
}

// Followed returns the share of the tube that a path has followed when it first goes over 1.5 mm outside the wall, or
// skips over 35 mm of the axis. It shares nothing with package score.
func (t Tube) Followed(path []volume.World) float64 {
	arcs, previous, farthest := t.Axis.Arcs(), 0.0, 0.0
	for _, p := range curve.Of(path).Resampled(0.5) {
		i, distance := t.Axis.Nearest(p)
		if distance > t.RadiiMM[i]+1.5 || math.Abs(arcs[i]-previous) > 35 {
			break
		}
		previous, farthest = arcs[i], max(farthest, arcs[i])
	}
	return farthest / arcs[len(arcs)-1]
}

// A Scan is a CT in Hounsfield units, and a mask on the same grid.
type Scan struct{ CT, Mask *volume.Volume }

// Grid returns the affine of voxels of the given size along R, A and S, with the first at the origin.
func Grid(xMM, yMM, zMM float64) volume.Affine {
	return volume.Affine{{xMM}, {1: yMM}, {2: zMM}, {3: 1}}
}

func blank(shape volume.Shape, affine volume.Affine) Scan {
	made := func() *volume.Volume {
		return &volume.Volume{Shape: shape, Affine: affine, Data: make([]float32, shape.Len())}
	}
	return Scan{made(), made()}
}

// Vessels returns a noisy scan of bright tubes with no wall in soft tissue.
func Vessels(shape volume.Shape, affine volume.Affine, seed uint64, tubes ...Tube) Scan {
	const tissueHU, bloodHU, noiseHU = 40, 300, 10
	s, random := blank(shape, affine), rand.New(rand.NewPCG(seed, 1))
	for _, t := range tubes {
		for k, at := range t.Axis {
			s.inBall(at, t.RadiiMM[k], func(i int, _ float64) { s.Mask.Data[i] = 1 })
		}
	}
	for i, inside := range s.Mask.Data {
		s.CT.Data[i] = tissueHU + (bloodHU-tissueHU)*inside + float32(noiseHU*random.NormFloat64())
	}
	return s
}

// Erase takes the voxels at which gone holds out of the mask. The CT stays as it is.
func (s Scan) Erase(gone func(at r3.Vec) bool) {
	for i, inside := range s.Mask.Data {
		if inside != 0 && gone(s.at(i)) {
			s.Mask.Data[i] = 0
		}
	}
}

func (s Scan) at(i int) r3.Vec { return curve.Vec(s.CT.Affine.ToWorld(s.CT.Shape.Voxel(i).Point())) }

// inBall visits the voxels within a radius of a point, with their distances from it.
func (s Scan) inBall(centre r3.Vec, radiusMM float64, visit func(i int, distanceMM float64)) {
	affine, shape := &s.CT.Affine, s.CT.Shape
	middle := affine.ToVoxel(curve.World(centre))
	var lo, hi volume.Voxel
	for axis := range middle {
		var slope []float64 // of this index along R, A and S
		for _, unit := range []r3.Vec{{X: 1}, {Y: 1}, {Z: 1}} {
			slope = append(slope, affine.ToVoxel(curve.World(r3.Add(centre, unit)))[axis]-middle[axis])
		}
		reach := radiusMM * r3.Norm(curve.Vec([3]float64(slope)))
		lo[axis], hi[axis] = max(int(middle[axis]-reach), 0), min(int(middle[axis]+reach)+1, shape[axis]-1)
	}
	alongX := r3.Vec{X: affine[0][0], Y: affine[1][0], Z: affine[2][0]}
	for z := lo[0]; z <= hi[0]; z++ {
		for y := lo[1]; y <= hi[1]; y++ {
			row := shape.Index(volume.Voxel{z, y, 0})
			first := r3.Sub(s.at(row), centre)
			for x := lo[2]; x <= hi[2]; x++ {
				if squared := r3.Norm2(r3.Add(first, r3.Scale(float64(x), alongX))); squared <= radiusMM*radiusMM {
					visit(row+x, math.Sqrt(squared))
				}
			}
		}
	}
}
