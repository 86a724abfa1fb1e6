package volume

import (
	"errors"
	"math"
)

// Shape is the size of an array in voxels, as (z, y, x).
type Shape [3]int

// Voxel is an array index, as (z, y, x).
type Voxel [3]int

// Point is a position in voxels, as (z, y, x). Whole numbers are voxel centres.
type Point [3]float64

// World is a position in RAS millimetres, as (x, y, z).
type World [3]float64

// Affine maps the voxel index (x, y, z, 1) to RAS millimetres.
type Affine [4][4]float64

// Len returns the number of voxels.
func (s Shape) Len() int { return s[0] * s[1] * s[2] }

// Contains reports whether v is inside the array.
func (s Shape) Contains(v Voxel) bool {
	return uint(v[0]) < uint(s[0]) && uint(v[1]) < uint(s[1]) && uint(v[2]) < uint(s[2])
}

// Index returns the position of v in a C-ordered array of this shape.
func (s Shape) Index(v Voxel) int { return (v[0]*s[1]+v[1])*s[2] + v[2] }

// Voxel returns the voxel at position i of a C-ordered array of this shape.
func (s Shape) Voxel(i int) Voxel { return Voxel{i / (s[1] * s[2]), i / s[2] % s[1], i % s[2]} }

// Voxel returns the voxel nearest to p. Halves round up. A coordinate that is NaN or enormous gives a voxel
// that no Shape contains.
func (p Point) Voxel() Voxel {
	var v Voxel
	for i, x := range p {
		v[i] = math.MinInt32
		if math.Abs(x) < math.MaxInt32 {
			v[i] = int(math.Floor(x + 0.5))
		}
	}
	return v
}

// Point returns the centre of the voxel.
func (v Voxel) Point() Point { return Point{float64(v[0]), float64(v[1]), float64(v[2])} }

// Identity returns the affine of 1 mm voxels along the RAS axes.
func Identity() Affine { return Affine{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}} }

// ToWorld returns the position of p in millimetres.
func (a Affine) ToWorld(p Point) World {
	var w World
	for i := range w {
		w[i] = a[i][0]*p[2] + a[i][1]*p[1] + a[i][2]*p[0] + a[i][3]
	}
	return w
}

// ToVoxel returns the position of w in voxels. The result is not finite if the affine is singular.
func (a Affine) ToVoxel(w World) Point {
	// Cramer's rule: put the offset from the origin in place of each column in turn.
	var p Point
	for column := range 3 {
		replaced := a
		for row := range 3 {
			replaced[row][column] = w[row] - a[row][3]
		}
		p[2-column] = replaced.determinant() / a.determinant()
	}
	return p
}

// SpacingMM returns the distance between neighbouring voxels along each array axis, as (z, y, x).
func (a Affine) SpacingMM() [3]float64 {
	var s [3]float64
	for column := range 3 {
		s[2-column] = math.Sqrt(a[0][column]*a[0][column] + a[1][column]*a[1][column] + a[2][column]*a[2][column])
	}
	return s
}

func (a Affine) determinant() float64 {
	return a[0][0]*(a[1][1]*a[2][2]-a[1][2]*a[2][1]) -
		a[0][1]*(a[1][0]*a[2][2]-a[1][2]*a[2][0]) +
		a[0][2]*(a[1][0]*a[2][1]-a[1][1]*a[2][0])
}

// Validate returns an error unless the affine is finite, can be inverted, and ends in the row 0 0 0 1.
func (a Affine) Validate() error {
	for _, row := range a {
		for _, v := range row {
			if !finite(v) {
				return errors.New("affine holds NaN or an infinity")
			}
		}
	}
	s := a.SpacingMM()
	if !(math.Abs(a.determinant()) > 1e-6*s[0]*s[1]*s[2]) {
		return errors.New("affine is singular: its axes do not span three dimensions")
	}
	if a[3] != [4]float64{0, 0, 0, 1} {
		return errors.New("affine's last row is not 0 0 0 1; it may be transposed")
	}
	return nil
}

func finite[T float32 | float64](v T) bool { return v-v == 0 }
