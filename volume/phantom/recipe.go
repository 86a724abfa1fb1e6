package phantom

import (
	"math/rand/v2"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
)

// A recipe says how one phantom is made.
type recipe struct {
	// The coil's radius is from radiusVox to one more. A wide coil is shorter, and need not touch itself.
	radiusVox float64
	// The lumen narrows in places by up to this share of the radius, and takes swellVox from the wall.
	narrowing, swellVox float64

	lumenHU, wallHU, fatHU float32
	noiseHU, blurVox       float64
	mottleHU               float32 // of the lumen's contents
	// faintest is the least share of its contrast with the lumen that the wall keeps.
	faintest float32
	// Gas pockets and breaks in the wall come for every 100 voxels of tube, and organs for every 64³ of volume.
	gas, breaks, organs float64

	fused        bool
	maskErrorVox float32
	// preparation has no filter if that is to be picked from the image, as for a real scan.
	preparation volume.Preparation
}

const standardRadiusVox = 3

func recipeFor(kind Kind, random *rand.Rand) recipe {
	switch kind {
	case Hard:
		return hard(random)
	case Varied:
		return varied(random)
	}
	return standard(kind == Fused)
}

// ridges has the range that puts the voxels around a standard lumen at wallmap.BoundaryLevel.
func ridges(filter volume.WallFilter) volume.Preparation {
	return volume.Preparation{SpacingMM: spacingMM, Window: wallmap.SoftTissue, WallFilter: filter, WallRange: [2]float64{0, 0.1}}
}

func standard(fused bool) recipe {
	return recipe{
		radiusVox: standardRadiusVox, lumenHU: 20, wallHU: 100, fatHU: -90, noiseHU: 20, blurVox: 0.6, faintest: 1,
		fused: fused, preparation: ridges(volume.WallBright),
	}
}

func hard(random *rand.Rand) recipe {
	r := standard(true)
	r.radiusVox, r.narrowing, r.faintest, r.gas, r.breaks, r.organs = 3.5, 0.4, 0.3, 0.7, 0.7, 4
	if random.IntN(2) == 0 { // oral contrast
		r.lumenHU, r.wallHU, r.preparation = 170, 70, ridges(volume.WallDark)
	}
	return r
}

func varied(random *rand.Rand) (r recipe) {
	between := func(lo, hi float64) float64 { return lo + (hi-lo)*random.Float64() }
	hu := func(lo, hi float64) float32 { return float32(between(lo, hi)) }
	switch family := random.Float64(); {
	case family < 0.25:
		r = standard(random.IntN(2) == 0)
	case family < 0.7:
		r = hard(random)
		r.fused = random.IntN(5) > 0
	default: // a vessel, or a colon
		r = standard(false)
		r.radiusVox, r.narrowing, r.organs, r.maskErrorVox = between(2.5, 6), between(0, 0.45), 8, 0.4
		r.lumenHU, r.wallHU, r.preparation = hu(100, 600), hu(-90, 60), volume.Preparation{}
		if random.IntN(2) == 0 {
			r.lumenHU, r.mottleHU, r.gas = hu(-50, 60), hu(0, 120), between(0, 4)
		}
		r.noiseHU = between(5, 30)
		return r
	}
	if random.IntN(2) == 0 {
		r.lumenHU, r.wallHU, r.fatHU = r.lumenHU+hu(-20, 20), r.wallHU+hu(-15, 30), r.fatHU+hu(-30, 30)
		r.noiseHU, r.blurVox, r.swellVox, r.maskErrorVox = between(5, 25), between(0.4, 0.8), between(0, 0.5), 0.3
		r.preparation = volume.Preparation{}
	}
	return r
}
