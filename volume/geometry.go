package volume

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
