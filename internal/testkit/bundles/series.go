package bundles

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/volume"
)

// B is the b-value of a Series's weighted volumes, in s/mm².
const B = 2000

// Series returns a diffusion series of the bundles, with a tensor for each in isotropic tissue, and Rician noise of a twentieth of
// the unweighted signal. The first volume is unweighted, and the others have the directions, along the voxel axes.
func (p Phantom) Series(directions int) (dwi *volume.Volume, along [][3]float64) {
	const unweighted, noise, axial, radial, tissue = 1000, 50, 1.7e-3, 0.3e-3, 0.9e-3
	along = make([][3]float64, 1, directions+1)
	for i := range directions {
		z := (float64(i) + 0.5) / float64(directions)
		sin, cos := math.Sincos(float64(i) * math.Pi * (3 - math.Sqrt(5)))
		along = append(along, [3]float64{cos * math.Sqrt(1-z*z), sin * math.Sqrt(1-z*z), z})
	}
	voxels, spacing, random := p.Shape.Len(), p.Affine.SpacingMM(), rand.New(rand.NewPCG(1, 2))
	dwi = &volume.Volume{Shape: p.Shape, Affine: p.Affine, Data: make([]float32, voxels*len(along))}
	for i := range voxels {
		v := p.Shape.Voxel(i).Point()
		fibres := fibresAt(r3.Vec{X: v[2] * spacing[2], Y: v[1] * spacing[1], Z: v[0] * spacing[0]})
		all := fibres[0].fraction + fibres[1].fraction
		for k, g := range along {
			signal := 1.0
			if k > 0 {
				signal = max(1-all, 0) * math.Exp(-B*tissue)
				for _, f := range fibres {
					if cos := r3.Dot(f.along, r3.Vec{X: g[0], Y: g[1], Z: g[2]}); f.fraction > 0 {
						signal += f.fraction / max(all, 1) * math.Exp(-B*(radial+(axial-radial)*cos*cos))
					}
				}
			}
			dwi.Data[k*voxels+i] = float32(math.Round(math.Hypot(unweighted*signal+noise*random.NormFloat64(), noise*random.NormFloat64())))
		}
	}
	return dwi, along
}
