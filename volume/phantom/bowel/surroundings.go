package bowel

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

// surroundings returns fat with organs and vessels in it.
func (g grid) surroundings(d dice) []float32 {
	hu, shade := g.texture(d, d.scale(25, 70)), g.texture(d, 60)
	fatHU, organHU, organsFrom := d.between(-115, -60), d.between(30, 120), d.between(0, 1.8)
	for i, lump := range hu {
		fat, organ := fatHU+8*float64(shade[i]), organHU+20*float64(shade[i])
		hu[i] = float32(fat + (organ-fat)*ramp(20*(float64(lump)-organsFrom)))
	}

	size := r3.Sub(g.at(volume.Voxel(g.shape)), g.origin)
	for range d.count(size.X * size.Y * size.Z / 40000) {
		at := r3.Add(g.origin, r3.Vec{X: size.X * d.Float64(), Y: size.Y * d.Float64(), Z: size.Z * d.Float64()})
		heading, radiusMM, bloodHU := d.direction(), d.scale(0.4, 1.5)+d.sometimes(0.04, d.scale(1, 9)), d.between(30, 200)
		for range int(d.between(10, 50)) {
			g.inBall(at, radiusMM+0.5, func(i int, away r3.Vec) {
				hu[i] = max(hu[i], float32(fatHU+(bloodHU-fatHU)*ramp(radiusMM+0.5-r3.Norm(away))))
			})
			heading = r3.Unit(r3.Add(heading, r3.Scale(0.25/max(radiusMM, 1), d.direction())))
			at = r3.Add(at, r3.Scale(max(radiusMM/3, 1), heading))
		}
	}
	return hu
}

// cutFrom returns a box from about the middle of a scan. What lies beyond the scan is 0, as water is.
func (g grid) cutFrom(d dice, scan *volume.Volume) []float32 {
	var place volume.Point
	for axis, n := range scan.Shape {
		place[axis] = float64(n-1) * d.between(0.4, 0.6)
	}
	hu, shift := make([]float32, g.shape.Len()), curve.Vec(scan.Affine.ToWorld(place))
	for i := range hu {
		hu[i] = float32(filter.Interpolate(scan.Data, scan.Shape, scan.Affine.ToVoxel(curve.World(r3.Add(g.at(g.shape.Voxel(i)), shift)))))
	}
	return hu
}
