package picture

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// maxMeshCells bounds the mesh's grid along each axis. A larger mask is subsampled, since its voxels
// would be only a few pixels wide.
const maxMeshCells = 160

// A mesh is the surface of a mask, in RAS millimetres.
type mesh struct {
	vertices, normals []r3.Vec
	quads             [][4]int // anticlockwise, seen from outside
}

// newMesh takes the exposed faces of the mask's voxels and relaxes their corners. Unlike blurring the mask,
// that never joins touching loops or loses a thin tube.
func newMesh(c *volume.Case) *mesh {
	low, high := maskBounds(c)
	stride := 1 + max(high[0]-low[0], high[1]-low[1], high[2]-low[2], 0)/maxMeshCells
	inside := func(v volume.Voxel) bool { return c.Shape.Contains(v) && c.Seg[c.Shape.Index(v)] }

	m := &mesh{}
	corners := map[volume.Voxel]int{}
	corner := func(v volume.Voxel) int { // the low corner of the cell at v
		i, seen := corners[v]
		if !seen {
			i, corners[v] = len(m.vertices), len(m.vertices)
			half := float64(stride) / 2
			p := v.Point()
			m.vertices = append(m.vertices, curve.Vec(c.Affine.ToWorld(volume.Point{p[0] - half, p[1] - half, p[2] - half})))
		}
		return i
	}
	step := func(v volume.Voxel, axis, cells int) volume.Voxel {
		v[axis%3] += cells * stride
		return v
	}
	mirrored := isMirrored(c.Affine)
	for z := low[0]; z <= high[0]; z += stride {
		for y := low[1]; y <= high[1]; y += stride {
			for x := low[2]; x <= high[2]; x += stride {
				v := volume.Voxel{z, y, x}
				if !inside(v) {
					continue
				}
				for face := range 6 {
					axis, side := face/2, face%2
					if inside(step(v, axis, 2*side-1)) {
						continue
					}
					a := step(v, axis, side)
					b, d := step(a, axis+1, 1), step(a, axis+2, 1)
					opposite := step(b, axis+2, 1)
					if (side == 0) != mirrored {
						b, d = d, b
					}
					m.quads = append(m.quads, [4]int{corner(a), corner(b), corner(opposite), corner(d)})
				}
			}
		}
	}
	m.smooth()
	return m
}

// maskBounds returns the corners of the box around the mask. For an empty mask, high is below low.
func maskBounds(c *volume.Case) (low, high volume.Voxel) {
	low, high = volume.Voxel(c.Shape), volume.Voxel{-1, -1, -1}
	for i, inside := range c.Seg {
		if inside {
			for axis, x := range c.Shape.Voxel(i) {
				low[axis], high[axis] = min(low[axis], x), max(high[axis], x)
			}
		}
	}
	return low, high
}

// isMirrored reports whether the array's axes, in the order (z, y, x), are left-handed in the world.
func isMirrored(a volume.Affine) bool {
	column := func(i int) r3.Vec { return r3.Vec{X: a[0][i], Y: a[1][i], Z: a[2][i]} }
	return r3.Dot(r3.Cross(column(2), column(1)), column(0)) < 0
}

func (m *mesh) smooth() {
	for range 8 { // Taubin's pair of steps, the second of which undoes the shrinking of the first
		m.relax(m.vertices, 0.7)
		m.relax(m.vertices, -0.5)
	}
	m.normals = make([]r3.Vec, len(m.vertices))
	for _, q := range m.quads {
		normal := r3.Cross(r3.Sub(m.vertices[q[2]], m.vertices[q[0]]), r3.Sub(m.vertices[q[3]], m.vertices[q[1]]))
		for _, i := range q {
			m.normals[i] = r3.Add(m.normals[i], normal)
		}
	}
	for range 4 {
		m.relax(m.normals, 0.8)
	}
}

// relax moves the value at each vertex by the given fraction of the way to the mean of its neighbours.
func (m *mesh) relax(values []r3.Vec, fraction float64) {
	pull, count := make([]r3.Vec, len(values)), make([]float64, len(values))
	for _, q := range m.quads {
		for k, i := range q {
			pull[i] = r3.Add(pull[i], r3.Sub(values[q[(k+1)%4]], values[i]))
			count[i]++
		}
	}
	for i := range values {
		values[i] = r3.Add(values[i], r3.Scale(fraction/count[i], pull[i]))
	}
}
