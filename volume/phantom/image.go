package phantom

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/filter"
)

const (
	lumenHU = 20
	wallHU  = 100
	fatHU   = -90
	noiseHU = 20

	// Brightness drifts by about driftHU over driftVox voxels.
	driftHU  = 12
	driftVox = 16

	blurVox = 0.6
)

// distanceFrom returns each voxel's distance to the nearest of the points, capped at reach.
func distanceFrom(points []volume.Point, shape volume.Shape, reach float64) []float32 {
	distance := slices.Repeat([]float32{float32(reach * reach)}, shape.Len())
	for _, p := range points {
		var lo, hi volume.Voxel
		for axis, at := range p {
			lo[axis], hi[axis] = max(int(math.Ceil(at-reach)), 0), min(int(at+reach), shape[axis]-1)
		}
		for z := lo[0]; z <= hi[0]; z++ {
			for y := lo[1]; y <= hi[1]; y++ {
				dz, dy := float64(z)-p[0], float64(y)-p[1]
				row := distance[shape.Index(volume.Voxel{z, y, 0}):]
				for x := lo[2]; x <= hi[2]; x++ {
					dx := float64(x) - p[2]
					if d := float32(dz*dz + dy*dy + dx*dx); d < row[x] {
						row[x] = d
					}
				}
			}
		}
	}
	for i, d := range distance {
		distance[i] = float32(math.Sqrt(float64(d)))
	}
	return distance
}

// scan returns the CT, in Hounsfield units, of a tube whose centreline is the given distance from each voxel.
func scan(random *rand.Rand, distance []float32, shape volume.Shape, radiusVox, wallVox float64) []float32 {
	// within is the share of a voxel that lies inside a radius.
	within := func(radius float64, distance float32) float32 { return min(max(float32(radius)+0.5-distance, 0), 1) }
	image := drift(random, shape)
	for i, d := range distance {
		image[i] += fatHU + (wallHU-fatHU)*within(radiusVox+wallVox, d) + (lumenHU-wallHU)*within(radiusVox, d)
	}
	image = filter.Smooth(image, shape, [3]float64{blurVox, blurVox, blurVox})
	for i := range image {
		image[i] += float32(noiseHU * random.NormFloat64())
	}
	return image
}

func drift(random *rand.Rand, shape volume.Shape) []float32 {
	coarse := volume.Shape{shape[0]/driftVox + 2, shape[1]/driftVox + 2, shape[2]/driftVox + 2}
	knots := make([]float32, coarse.Len())
	for i := range knots {
		knots[i] = float32(driftHU * random.NormFloat64())
	}
	return filter.Resample(knots, coarse, shape, volume.Point{}, [3]float64{1.0 / driftVox, 1.0 / driftVox, 1.0 / driftVox})
}
