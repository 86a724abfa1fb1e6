package walker

import "github.com/clew/clew/volume"

// Spheres are a path mask on the host, drawn as the environment draws one: clipped at the volume's faces.
type Spheres struct {
	shape     volume.Shape
	radiusVox float64
	drawn     map[int]bool
}

// NewSpheres returns an empty mask.
func NewSpheres(shape volume.Shape, radiusVox float64) Spheres {
	return Spheres{shape, radiusVox, map[int]bool{}}
}

// Draw adds the sphere around a voxel.
func (s Spheres) Draw(centre volume.Voxel) {
	reach := int(s.radiusVox)
	for z := -reach; z <= reach; z++ {
		for y := -reach; y <= reach; y++ {
			for x := -reach; x <= reach; x++ {
				v := volume.Voxel{centre[0] + z, centre[1] + y, centre[2] + x}
				if float64(z*z+y*y+x*x) <= s.radiusVox*s.radiusVox && s.shape.Contains(v) {
					s.drawn[s.shape.Index(v)] = true
				}
			}
		}
	}
}

// Len returns the number of voxels drawn.
func (s Spheres) Len() int { return len(s.drawn) }

// Dice returns the Dice of the case's mask with the spheres around points, which must lie about a voxel apart.
func Dice(c *volume.Case, points []volume.Point, radiusVox float64) float64 {
	if c.Seg == nil {
		return 0
	}
	s := NewSpheres(c.Shape, radiusVox)
	for _, p := range points {
		s.Draw(p.Voxel())
	}
	var both, mask int
	for i, inside := range c.Seg {
		if inside {
			if mask++; s.drawn[i] {
				both++
			}
		}
	}
	return 2 * float64(both) / float64(s.Len()+mask)
}
