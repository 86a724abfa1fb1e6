package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

const bowelSideMM = 160

// A recipe says how hard a bowel is to follow.
type recipe struct {
	lengthMM, roomMM    float64 // of the axis, and the side of the cube that holds it
	thinnestMM, swellMM float64 // the least radius, and the length over which the radius changes
	pressed             float64 // the least distance between loops, as a share of their two radii
	wallHU              float64
	gaps                int // in the mask
}

// PlainBowel returns a scan of 1 × 1 × 2 mm voxels that holds a metre of bowel. Its loops are pressed flat against each
// other, have folds, and hold fluid, gas and in some scans contrast. The mask takes in the walls, so loops are fused in it.
func PlainBowel(seed uint64) (Scan, Tube) {
	return bowel(seed, plain)
}

var plain = recipe{lengthMM: 1000, roomMM: 98, thinnestMM: 6.5, swellMM: 35, pressed: 0.84, wallHU: 95}

// BowelAlong is [PlainBowel] for a given axis, which must lie within 160 mm of the origin along R, A and S.
func BowelAlong(seed uint64, axis curve.Curve, radiusMM float64) (Scan, Tube) {
	t := Tube{Axis: axis.Resampled(coilStepMM)}
	t.RadiiMM = slices.Repeat([]float64{radiusMM}, len(t.Axis))
	return scanOf(rand.New(rand.NewPCG(seed, 0)), t, plain), t
}

// HardBowel is [PlainBowel] with two metres, packed tighter, and with collapsed stretches, faint walls and gaps in the mask.
func HardBowel(seed uint64) (Scan, Tube) {
	return bowel(seed, recipe{lengthMM: 2000, roomMM: 118, thinnestMM: 5, swellMM: 22, pressed: 0.7, wallHU: 65, gaps: 2})
}

func bowel(seed uint64, r recipe) (Scan, Tube) {
	random := rand.New(rand.NewPCG(seed, uint64(r.lengthMM)))
	t := coil(random, r)
	return scanOf(random, t, r), t
}

func scanOf(random *rand.Rand, t Tube, r recipe) Scan {
	const gasHU, fluidHU, contrastHU, noiseHU = -1000, 12, 270, 22
	s := blank(volume.Shape{bowelSideMM / 2, bowelSideMM, bowelSideMM}, Grid(1, 1, 2))
	s.paintSurroundings(random)

	wallMM, hasContrast := 1.2+0.8*random.Float64(), random.IntN(3) == 0
	contrast, gas, folds := wave(random, 90), wave(random, 35), wave(random, 80)
	owners, depths := s.partition(t)
	for i, k := range owners {
		if k < 0 {
			continue
		}
		mm, contents := float64(k*coilStepMM), float64(fluidHU)
		if hasContrast {
			contents += (contrastHU - fluidHU) * ramp(0.6+0.5*contrast(mm))
		}
		if level := t.RadiiMM[k] * (3.2 - 2.6*gas(mm)); s.at(i).Y-t.Axis[k].Y > level {
			contents = gasHU
		}
		wall := wallMM
		if k%4 == 0 {
			wall += 3.5 * ramp(0.3+folds(mm))
		}
		tissue := r.wallHU + (contents-r.wallHU)*ramp(depths[i]-wall+0.5)
		s.CT.Data[i] += float32(ramp(t.RadiiMM[k]-curve.Distance(s.at(i), t.Axis[k])+0.5) * (tissue - float64(s.CT.Data[i])))
		s.Mask.Data[i] = 1
	}
	for i := range s.CT.Data {
		s.CT.Data[i] += float32(2 * noiseHU * random.NormFloat64())
	}
	s.CT.Data = filter.Smooth(s.CT.Data, s.CT.Shape, [3]float64{0.4, 0.7, 0.7})

	for range r.gaps {
		k := len(t.Axis)/10 + random.IntN(len(t.Axis)*8/10)
		s.inBall(t.Axis[k], t.RadiiMM[k]+1, func(i int, _ float64) {
			if max(owners[i]-k, k-owners[i]) <= 2 {
				s.Mask.Data[i] = 0
			}
		})
	}
	for i, share := range filter.Smooth(s.Mask.Data, s.Mask.Shape, [3]float64{0.75, 1.5, 1.5}) {
		s.Mask.Data[i] = float32(math.Round(float64(share) - 0.08))
	}
	return s
}

func ramp(x float64) float64 { return min(max(x, 0), 1) }

// paintSurroundings fills the CT with fat, and puts organs and small vessels in it.
func (s Scan) paintSurroundings(random *rand.Rand) {
	for i := range s.CT.Data {
		s.CT.Data[i] = -90
	}
	anywhere := func() r3.Vec {
		return r3.Scale(bowelSideMM, r3.Vec{X: random.Float64(), Y: random.Float64(), Z: random.Float64()})
	}
	for range 5 {
		hu := 40 + 50*random.Float32()
		s.inBall(anywhere(), 12+20*random.Float64(), func(i int, _ float64) { s.CT.Data[i] = hu })
	}
	for range 40 {
		from := anywhere()
		for _, at := range (curve.Curve{from, r3.Add(from, r3.Scale(30, anyDirection(random)))}).Resampled(1) {
			s.inBall(at, 1, func(i int, _ float64) { s.CT.Data[i] = 60 })
		}
	}
}

// partition returns for each voxel the point of the axis that it belongs to, or -1, and how deep it lies in that loop.
// Where two loops overlap, they share a flat wall halfway.
func (s Scan) partition(t Tube) (owners []int, depthsMM []float64) {
	const ownPoints = 14
	owners, depthsMM = slices.Repeat([]int{-1}, len(s.CT.Data)), slices.Repeat([]float64{-1}, len(s.CT.Data))
	for k, at := range t.Axis {
		s.inBall(at, t.RadiiMM[k]+0.5, func(i int, distance float64) {
			if depth := t.RadiiMM[k] - distance; depth > depthsMM[i] {
				owners[i], depthsMM[i] = k, depth
			}
		})
	}
	alone := slices.Clone(depthsMM)
	for k, at := range t.Axis {
		s.inBall(at, t.RadiiMM[k], func(i int, distance float64) {
			if max(owners[i]-k, k-owners[i]) > ownPoints {
				depthsMM[i] = min(depthsMM[i], (alone[i]-t.RadiiMM[k]+distance)/2)
			}
		})
	}
	return owners, depthsMM
}
