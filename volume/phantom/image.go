package phantom

import (
	"math"
	"math/rand/v2"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

const (
	// Brightness drifts by about driftHU over driftVox voxels.
	driftHU  = 12
	driftVox = 16
	gasHU    = -1000
)

// share is how much of a voxel lies inside a surface that its centre is a distance outside.
func share(distance float64) float32 { return float32(min(max(0.5-distance, 0), 1)) }

func mix(a, b, shareOfB float32) float32 { return a + (b-a)*shareOfB }

// scan returns the tube's CT, in Hounsfield units.
func (t *tube) scan(random *rand.Rand, r recipe) []float32 {
	image := smoothNoise(random, t.shape, driftVox, driftHU)
	outside, strength, contents := t.surroundings(random, r), t.wallStrength(random, r), t.contents(random, r)
	for i, d := range t.distance {
		wall := mix(r.lumenHU, r.wallHU, strength[i])
		image[i] += mix(mix(outside[i], wall, share(float64(d)-t.wallVox)), contents[i], share(float64(d)))
	}
	image = filter.Smooth(image, t.shape, [3]float64{r.blurVox, r.blurVox, r.blurVox})
	for i := range image {
		image[i] += float32(r.noiseHU * random.NormFloat64())
	}
	return image
}

// surroundings returns fat, with round organs of soft tissue in it.
func (t *tube) surroundings(random *rand.Rand, r recipe) []float32 {
	hu := field(random, t.shape, r.fatHU, 0, 0)
	for range int(r.organs * float64(t.shape.Len()) / math.Pow(standardSize, 3)) {
		var centre volume.Point
		for axis := range centre {
			centre[axis] = float64(t.shape[axis]) * random.Float64()
		}
		radius, organ := 8+12*random.Float64(), 20+110*random.Float32()
		t.around(centre, radius+1, func(at int, _ volume.Point, distance float64) { hu[at] = mix(hu[at], organ, share(distance-radius)) })
	}
	return hu
}

// wallStrength returns the share of its contrast with the lumen that the wall has at each voxel. A break is a
// hole of no contrast, where two loops touch.
func (t *tube) wallStrength(random *rand.Rand, r recipe) []float32 {
	strength := field(random, t.shape, mix(r.faintest, 1, 0.7), 0.6*(1-r.faintest), 12)
	for i, s := range strength {
		strength[i] = min(max(s, r.faintest), 1)
	}
	for range t.count(r.breaks) {
		if centre, touches := t.contactAt(random.IntN(len(t.centerline))); touches {
			radius := 2 + random.Float64()
			t.around(centre, radius+1, func(at int, _ volume.Point, distance float64) { strength[at] *= 1 - share(distance-radius) })
		}
	}
	return strength
}

// contactAt returns the middle of the wall between point i and the nearest other loop, and whether they share it.
func (t *tube) contactAt(i int) (middle volume.Point, touches bool) {
	const ownVox = 25
	p, thinnest := t.centerline[i], 2*t.wallVox
	for j, q := range t.centerline {
		apart := math.Hypot(math.Hypot(q[0]-p[0], q[1]-p[1]), q[2]-p[2])
		if gap := apart - t.radiiVox[i] - t.radiiVox[j]; gap < thinnest && max(i-j, j-i) > ownVox {
			thinnest, touches = gap, true
			for axis := range middle {
				middle[axis] = p[axis] + (q[axis]-p[axis])*(t.radiiVox[i]+gap/2)/apart
			}
		}
	}
	return middle, touches
}

// contents returns what fills the lumen. Gas lies in stretches, above a level, with y pointing up.
func (t *tube) contents(random *rand.Rand, r recipe) []float32 {
	hu := field(random, t.shape, r.lumenHU, r.mottleHU, 2)
	for range t.count(r.gas) {
		first, length := random.IntN(len(t.centerline)), 4+random.IntN(12)
		level := t.centerline[first][1] + t.radiiVox[first]*(1.2*random.Float64()-0.6)
		for i := first; i < min(first+length, len(t.centerline)); i++ {
			p := t.centerline[i]
			t.around(p, t.radiiVox[i]+0.5, func(at int, offset volume.Point, _ float64) {
				hu[at] = min(hu[at], mix(r.lumenHU, gasHU, share(level-p[1]-offset[1])))
			})
		}
	}
	return hu
}

func (t *tube) count(per100Vox float64) int {
	return int(math.Round(per100Vox * float64(len(t.centerline)) / 100))
}

// field returns a level that varies smoothly by about spread, over scaleVox voxels.
func field(random *rand.Rand, shape volume.Shape, level, spread float32, scaleVox int) []float32 {
	var values []float32
	if spread > 0 {
		values = smoothNoise(random, shape, scaleVox, spread)
	} else {
		values = make([]float32, shape.Len())
	}
	for i := range values {
		values[i] += level
	}
	return values
}

func smoothNoise(random *rand.Rand, shape volume.Shape, scaleVox int, spread float32) []float32 {
	coarse := volume.Shape{shape[0]/scaleVox + 2, shape[1]/scaleVox + 2, shape[2]/scaleVox + 2}
	knots := make([]float32, coarse.Len())
	for i := range knots {
		knots[i] = spread * float32(random.NormFloat64())
	}
	step := 1 / float64(scaleVox)
	return filter.Resample(knots, coarse, shape, volume.Point{}, [3]float64{step, step, step})
}
