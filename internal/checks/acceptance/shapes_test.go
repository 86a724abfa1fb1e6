//go:build !noasm

package acceptance

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// A scene is a scan with a tube in it.
type scene struct {
	scan  synthetic.Scan
	truth synthetic.Tube
}

// wavy returns a random tube that runs 80 mm along z through a box of 56 × 56 × 104 mm.
func wavy(random *rand.Rand, radiusMM func(t float64) float64) synthetic.Tube {
	phase, slant := 2*math.Pi*random.Float64(), 16*random.Float64()-8
	return synthetic.Trace(func(t float64) (r3.Vec, float64) {
		return r3.Vec{X: 28 + 7*math.Sin(5*t+phase), Y: 28 + 2*slant*(t-0.5), Z: 12 + 80*t}, radiusMM(t)
	})
}

func inBox(random *rand.Rand, tubes ...synthetic.Tube) scene {
	return scene{synthetic.Vessels(volume.Shape{104, 56, 56}, synthetic.Grid(1, 1, 1), random.Uint64(), tubes...), tubes[0]}
}

func even(radiusMM float64) func(float64) float64 { return func(float64) float64 { return radiusMM } }

// bump changes from a base radius to another at the middle, over about the given share of the length.
func bump(baseMM, middleMM, share float64) func(float64) float64 {
	return func(t float64) float64 { return baseMM + (middleMM-baseMM)*math.Exp(-math.Pow((t-0.5)/share, 2)) }
}

func rod(from, to r3.Vec, radiusMM float64) synthetic.Tube {
	return synthetic.Trace(func(t float64) (r3.Vec, float64) { return r3.Add(from, r3.Scale(t, r3.Sub(to, from))), radiusMM })
}

// scenes are the kinds of tube and of mask that have one right answer.
var scenes = map[string]func(*rand.Rand) scene{
	"taper": func(r *rand.Rand) scene { return inBox(r, wavy(r, func(t float64) float64 { return 8 - 7*t })) },
	"taper in thick slices": func(r *rand.Rand) scene {
		tube := wavy(r, func(t float64) float64 { return 8 - 7*t })
		return scene{synthetic.Vessels(volume.Shape{42, 80, 80}, synthetic.Grid(0.7, 0.7, 2.5), r.Uint64(), tube), tube}
	},
	"aneurysm": func(r *rand.Rand) scene { return inBox(r, wavy(r, bump(4, 11+5*r.Float64(), 0.12))) },
	"stenosis": func(r *rand.Rand) scene { return inBox(r, wavy(r, bump(6, 0.9+r.Float64(), 0.1))) },
	"one voxel thick": func(r *rand.Rand) scene {
		s := inBox(r, wavy(r, even(0.9)))
		clear(s.scan.Mask.Data)
		for _, z := range s.truth.Axis.Resampled(0.02) {
			if math.Abs(z.Z-math.Round(z.Z)) < 0.011 { // one voxel in each slice
				s.scan.Mask.Data[s.scan.Mask.Shape.Index(volume.Point{z.Z, z.Y, z.X}.Voxel())] = 1
			}
		}
		return s
	},
	"a diagonal of single voxels": func(r *rand.Rand) scene {
		return inBox(r, rod(r3.Vec{X: 5, Y: 5, Z: 5}, r3.Vec{X: 50, Y: 5 + 45*float64(r.IntN(2)), Z: 50}, 0.4))
	},
	"thick slices": func(r *rand.Rand) scene {
		tube := rod(r3.Vec{X: 8, Y: 10, Z: 10}, r3.Vec{X: 45 + 15*r.Float64(), Y: 10 + 15*r.Float64(), Z: 70}, 2.2)
		return scene{synthetic.Vessels(volume.Shape{17, 50, 100}, synthetic.Grid(0.7, 0.7, 5), r.Uint64(), tube), tube}
	},
	"gantry tilt": func(r *rand.Rand) scene {
		tube, grid := wavy(r, even(5)), synthetic.Grid(1, 1, 1.5)
		sin, cos := math.Sincos((10 + 20*r.Float64()) * math.Pi / 180)
		grid[1][1], grid[2][1], grid[2][3] = cos, sin, -20
		return scene{synthetic.Vessels(volume.Shape{84, 64, 56}, grid, r.Uint64(), tube), tube}
	},
	"holes": func(r *rand.Rand) scene {
		s, share := inBox(r, wavy(r, even(8))), 0.1*r.Float64()
		s.scan.Erase(func(r3.Vec) bool { return r.Float64() < share })
		return s
	},
	"blank slices": func(r *rand.Rand) scene {
		s, first, count := inBox(r, wavy(r, even(2+6*r.Float64()))), 30+r.IntN(40), 1+r.IntN(5)
		s.scan.Erase(func(at r3.Vec) bool { return first <= int(at.Z) && int(at.Z) < first+count })
		return s
	},
	"an oblique gap": func(r *rand.Rand) scene {
		s, half := inBox(r, wavy(r, even(2+5*r.Float64()))), 1+2*r.Float64()
		s.scan.Erase(func(at r3.Vec) bool {
			return math.Abs(r3.Dot(r3.Sub(at, s.truth.Axis[200]), r3.Unit(r3.Vec{X: 0.5, Y: 0.3, Z: 1}))) < half
		})
		return s
	},
	"side branches": func(r *rand.Rand) scene {
		trunk := wavy(r, even(4.5))
		return inBox(r, trunk, rod(trunk.Axis[150], r3.Vec{X: 6, Y: 48, Z: 45}, 2+2*r.Float64()), rod(trunk.Axis[330], r3.Vec{X: 50, Y: 6, Z: 70}, 2+2*r.Float64()))
	},
}

func TestEachKindOfTubeIsMeasured(t *testing.T) {
	for name, build := range scenes {
		for seed := range uint64(cmp.Or(*scans, 1)) {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				t.Parallel()
				s := build(rand.New(rand.NewPCG(*firstSeed+seed, 0)))
				lengthMM, widest := s.truth.Axis.Length(), slices.Max(s.truth.RadiiMM)

				r := byDefault(t, subjectOf(s.scan, s.truth), "")
				assert.Equal(t, track.ByGeodesic, r.Method)
				assert.Empty(t, r.Doubts)
				assert.InEpsilon(t, lengthMM, r.line.Length(), 0.03)
				assert.Less(t, stat.Mean(distances(r.line, s.truth.Axis), nil), max(0.5, 0.06*widest))
				assertSmoothAndEven(t, r.line)
				if name == "side branches" {
					return // whose tips may be the farthest apart
				}

				// Ends that Clew picks may each be a radius, or a voxel of the scan, from the true ones.
				r = byDefault(t, subjectOf(s.scan, synthetic.Tube{}), "")
				voxelMM := s.scan.CT.Affine.SpacingMM()[0]
				assert.Empty(t, r.Doubts)
				for _, end := range []int{0, 500} {
					_, apart := curve.Curve{r.line[0], r.line[len(r.line)-1]}.Nearest(s.truth.Axis[end])
					assert.Less(t, apart, s.truth.RadiiMM[end]+2*voxelMM)
				}
				assert.InDelta(t, lengthMM, r.line.Length(), max(s.truth.RadiiMM[0], voxelMM)+max(s.truth.RadiiMM[500], voxelMM)+0.02*lengthMM)
			})
		}
	}
}
