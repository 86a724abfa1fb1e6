package track

import "github.com/clew/clew/volume"

// sphereDice returns the Dice of the case's mask with spheres drawn as the environment draws them: around each
// voxel of the line, clipped at the volume's faces. The points must lie about a voxel apart.
func sphereDice(c *volume.Case, points []volume.Point, radiusVox float64) float64 {
	if c.Seg == nil {
		return 0
	}
	drawn, reach := map[int]bool{}, int(radiusVox)
	for _, p := range points {
		centre := p.Voxel()
		for z := -reach; z <= reach; z++ {
			for y := -reach; y <= reach; y++ {
				for x := -reach; x <= reach; x++ {
					v := volume.Voxel{centre[0] + z, centre[1] + y, centre[2] + x}
					if float64(z*z+y*y+x*x) <= radiusVox*radiusVox && c.Shape.Contains(v) {
						drawn[c.Shape.Index(v)] = true
					}
				}
			}
		}
	}
	var both, mask int
	for i, inside := range c.Seg {
		if inside {
			if mask++; drawn[i] {
				both++
			}
		}
	}
	return 2 * float64(both) / float64(len(drawn)+mask)
}
