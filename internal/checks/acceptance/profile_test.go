//go:build !noasm

package acceptance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// A cylinder is a straight tube through the middle of a cube of 130 mm, with flat ends and an elliptical section.
type cylinder struct {
	along    r3.Vec
	semiAxes func(mm float64) (a, b float64) // at a distance from its middle
	lumenHU  float32
}

const cylinderHalfMM = 45

var cylinderMiddle = r3.Vec{X: 65.2, Y: 64.6, Z: 65.3}

func round(radiusMM float64) func(float64) (a, b float64) {
	return func(float64) (a, b float64) { return radiusMM, radiusMM }
}

func (r cylinder) at(mm float64) volume.World {
	return curve.World(r3.Add(cylinderMiddle, r3.Scale(mm, r.along)))
}

// subject samples the cylinder at the centres of voxels of 1 × 1 mm.
func (r cylinder) subject(sliceMM float64) prepare.Subject {
	shape, affine := volume.Shape{int(130 / sliceMM), 130, 130}, synthetic.Grid(1, 1, sliceMM)
	s := synthetic.Vessels(shape, affine, 1)
	u, v := curve.Across(r.along)
	for i := range s.Mask.Data {
		p := r3.Sub(curve.Vec(affine.ToWorld(shape.Voxel(i).Point())), cylinderMiddle)
		mm := r3.Dot(p, r.along)
		if a, b := r.semiAxes(mm); math.Abs(mm) < cylinderHalfMM && math.Hypot(r3.Dot(p, u)/a, r3.Dot(p, v)/b) < 1 {
			s.Mask.Data[i], s.CT.Data[i] = 1, s.CT.Data[i]-40+r.lumenHU
		}
	}
	return prepare.Subject{CTVolume: s.CT, SegVolume: s.Mask}
}

func measured(t *testing.T, c *volume.Case) (result, *track.Profile) {
	t.Helper()
	r := follow(t, track.Tracker{}, c)
	profile, err := track.Measure(t.Context(), c, r.Path)
	require.NoError(t, err)
	require.Len(t, profile.Sections, len(r.Points))
	assert.Empty(t, profile.Warnings)
	return r, profile
}

func TestTheProfileOfACylinderIsRightAtAnyAngle(t *testing.T) {
	narrowing := func(mm float64) (a, b float64) { return round(8 - 5.5*math.Exp(-mm*mm/72))(0) }
	for _, kind := range []struct {
		name     string
		semiAxes func(float64) (a, b float64)
		sliceMM  float64
	}{
		{"thin", round(2), 1}, {"middling", round(6), 1}, {"wide", round(15), 1},
		{"narrowed", narrowing, 1},
		{"swollen", func(mm float64) (a, b float64) { return round(7 + 9*math.Exp(-mm*mm/288))(0) }, 1},
		{"oval", func(float64) (a, b float64) { return 10, 5 }, 1},
		{"flat", func(float64) (a, b float64) { return 12, 4 }, 1},
		{"on slices of 3 mm", round(5), 3}, {"on slices of 5 mm", round(8), 5}, {"narrowed, on slices of 3 mm", narrowing, 3},
	} {
		random := rand.New(rand.NewPCG(7, uint64(len(kind.name))))
		directions := []r3.Vec{{Z: 1}, {X: 1, Y: 1, Z: 1}}
		for range max(*scans, 1) {
			directions = append(directions, r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()})
		}
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			var worst [3]float64
			for _, along := range directions {
				tube := cylinder{r3.Unit(along), kind.semiAxes, 320}
				s := tube.subject(kind.sliceMM)
				if kind.name == "flat" {
					s.Start, s.End = new(tube.at(-40)), new(tube.at(40))
				}
				_, profile := measured(t, prepared(t, s, ""))
				for _, s := range profile.Sections {
					a, b := kind.semiAxes(r3.Dot(r3.Sub(curve.Vec(s.Position), cylinderMiddle), tube.along))
					for k, off := range []float64{s.RadiusMM - math.Sqrt(a*b), s.MinDiameterMM - 2*b, s.MaxDiameterMM - 2*a} {
						worst[k] = max(worst[k], math.Abs(off))
					}
					assert.InEpsilon(t, math.Pi*s.RadiusMM*s.RadiusMM, s.AreaMM2, 1e-9)
					if b > 2*kind.sliceMM+2 {
						require.InDelta(t, 320, s.Intensity, 12, "%.0f mm along %.2f", s.DistanceMM, tube.along)
					}
				}
			}
			t.Logf("the radius is at most %.2f mm off, and the diameters %.2f and %.2f", worst[0], worst[1], worst[2])
			assert.Less(t, worst[0], 0.5)
			assert.Less(t, max(worst[1], worst[2]), 1+0.5*kind.sliceMM)
		})
	}
}

func TestTheEndsThatArePickedInAFlatTubeAreInItsMiddle(t *testing.T) {
	for _, along := range []r3.Vec{{Z: 1}, r3.Unit(r3.Vec{X: 1, Y: 1, Z: 1})} {
		for _, a := range []float64{8, 12} {
			r := byDefault(t, cylinder{along, func(float64) (_, _ float64) { return a, 4 }, 300}.subject(1), "")
			assert.Equal(t, track.Sure, r.Verdict)
			for _, p := range r.line {
				require.Less(t, r3.Norm(r3.Cross(r3.Sub(p, cylinderMiddle), along)), 1.5, "%.1f, in a tube %v wide along %.1f", p, 2*a, along)
			}
		}
	}
}

func TestTheNarrowestPlaceIsTheNarrowingAndNotAnEnd(t *testing.T) {
	tube := synthetic.Trace(func(t float64) (r3.Vec, float64) {
		sin, cos := math.Sincos(math.Pi * t)
		return r3.Vec{X: 60 + 40*cos, Y: 20 + 32*sin, Z: 20 + 24*sin}, 7 - 1.5*math.Exp(-math.Pow((t-0.3)/0.08, 2)) + 2*math.Exp(-math.Pow((t-0.7)/0.1, 2))
	})
	s := subjectOf(synthetic.Vessels(volume.Shape{64, 72, 120}, synthetic.Grid(1, 1, 1), 1, tube), tube)
	_, profile := measured(t, prepared(t, s, ""))
	m := profile.Measures()
	assert.InDelta(t, math.Pi/2, m.Tortuosity, 0.02, "of half a circle")
	assert.InDeltaSlice(t, []float64{5.5, 9}, []float64{m.Narrowest.RadiusMM, m.Widest.RadiusMM}, 0.3)
	assert.InDeltaSlice(t, []float64{0.3 * 40 * math.Pi, 0.7 * 40 * math.Pi}, []float64{m.Narrowest.AtMM, m.Widest.AtMM}, 4)
	for _, s := range profile.Sections[10 : len(profile.Sections)-10] {
		assert.InDelta(t, 1.0/40, s.CurvaturePerMM, 0.006)
	}
}

func TestIntensityIsTheScansOwnBeyondTheWindowToo(t *testing.T) {
	s := cylinder{r3.Vec{Z: 1}, round(8), 20}.subject(1)
	for i, inside := range s.SegVolume.Data {
		if z := s.CTVolume.Shape.Voxel(i)[0]; inside == 1 && 40 < z && z < 55 {
			s.CTVolume.Data[i] = -1000
		}
	}
	c := prepared(t, s, "")
	require.Equal(t, [2]float64{-150, 250}, c.Preparation.Window)
	r, profile := measured(t, c)
	inGas, _ := r.line.Nearest(r3.Vec{X: 65, Y: 65, Z: 47.5})
	assert.InDelta(t, -1000, profile.Sections[inGas].Intensity, 15)

	c.Detail = nil // as in a case of an earlier format
	profile, err := track.Measure(t.Context(), c, r.Path)
	require.NoError(t, err)
	assert.True(t, math.IsNaN(profile.Sections[inGas].Intensity), "the window has clipped it")
	inFluid, _ := r.line.Nearest(r3.Vec{X: 65, Y: 65, Z: 80})
	assert.InDelta(t, 20, profile.Sections[inFluid].Intensity, 5)
	assert.Len(t, profile.Warnings, 1)
}

// ownRadii returns the radius of the part of each true section that is deeper in its own loop than in any other.
func ownRadii(truth synthetic.Tube, at []track.Section) (radii []float64) {
	const stepMM = 0.5
	arcs := truth.Axis.Arcs()
	for _, s := range at {
		i, _ := truth.Axis.Nearest(curve.Vec(s.Position))
		var others []int
		for j, p := range truth.Axis {
			if math.Abs(arcs[j]-arcs[i]) > 30 && curve.Distance(p, truth.Axis[i]) < truth.RadiiMM[i]+truth.RadiiMM[j] {
				others = append(others, j)
			}
		}
		area, radius := 0.0, truth.RadiiMM[i]
		u, v := curve.Across(truth.Axis.Tangent(i, 1))
		for x := -radius; x < radius; x += stepMM {
			for y := -radius; y < radius; y += stepMM {
				p, depth := r3.Add(truth.Axis[i], r3.Add(r3.Scale(x, u), r3.Scale(y, v))), radius-math.Hypot(x, y)
				if depth > 0 && !slices.ContainsFunc(others, func(j int) bool { return truth.RadiiMM[j]-curve.Distance(p, truth.Axis[j]) > depth }) {
					area += stepMM * stepMM
				}
			}
		}
		radii = append(radii, math.Sqrt(area/math.Pi))
	}
	return radii
}

func TestInAFusedMaskTheRadiusIsThisLoops(t *testing.T) {
	for _, name := range []string{"plain-1", "plain-2", "plain-3", "hard-1", "hard-2", "hard-3"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, truth := files(t, "bowel/"+name+"/ct", "bowel/"+name+"/mask"), readTube(t, "bowel/"+name+"/truth.csv")
			s.Start, s.End = truth.Ends()
			_, profile := measured(t, prepared(t, s, ""))
			sections := slices.DeleteFunc(profile.Sections, func(s track.Section) bool { return math.IsNaN(s.RadiusMM) })
			var errors, sizes []float64
			for i, radius := range ownRadii(truth, sections) {
				errors, sizes = append(errors, sections[i].RadiusMM-radius), append(sizes, math.Abs(sections[i].RadiusMM-radius))
			}
			slices.Sort(sizes)
			median, most := stat.Quantile(0.5, stat.Empirical, sizes, nil), stat.Quantile(0.95, stat.Empirical, sizes, nil)
			t.Logf("%+.2f mm on average, a median of %.2f off, and %.2f at the 95th percentile", stat.Mean(errors, nil), median, most)
			assert.Less(t, median, 0.75)
			assert.Less(t, most, 2.0)
		})
	}
}

func TestASideBranchAddsLittleToTheRadius(t *testing.T) {
	line := func(from, to r3.Vec, radiusMM float64) synthetic.Tube {
		return synthetic.Trace(func(t float64) (r3.Vec, float64) { return curve.Between(from, to, t), radiusMM })
	}
	trunk := line(r3.Vec{X: 15, Y: 20, Z: 20}, r3.Vec{X: 125, Y: 22, Z: 19}, 8)
	scan := synthetic.Vessels(volume.Shape{40, 80, 140}, synthetic.Grid(1, 1, 1), 1, trunk, line(trunk.Axis[250], r3.Vec{X: 70, Y: 70, Z: 20}, 3.5))
	_, profile := measured(t, prepared(t, subjectOf(scan, trunk), ""))
	assert.InDelta(t, 8, profile.Measures().Widest.RadiusMM, 0.5)
}

func TestAThinLoopIsNotMeasuredAsTheWideOneThatItTouches(t *testing.T) {
	axis := rounded(20, 70, 135, 70, 135, 86, 20, 86)
	tube := synthetic.Tube{Axis: axis}
	for _, p := range axis {
		tube.RadiiMM = append(tube.RadiiMM, 6+5*min(max((p.Y-70)/16, 0), 1))
	}
	c := prepared(t, subjectOf(synthetic.Vessels(volume.Shape{100, 110, 160}, synthetic.Grid(1, 1, 1), 1, tube), tube), "")
	var points []volume.World
	for _, p := range axis {
		points = append(points, curve.World(p))
	}
	path, err := track.Curve(t.Context(), c, points)
	require.NoError(t, err)
	profile, err := track.Measure(t.Context(), c, path)
	require.NoError(t, err)
	for _, s := range profile.Sections {
		if i, _ := axis.Nearest(curve.Vec(s.Position)); s.Position[0] < 105 {
			require.InDelta(t, tube.RadiiMM[i], s.RadiusMM, 0.5, fmt.Sprint(s.Position))
		}
	}
}

// The mask's volume over the path's length gives a radius that owes nothing to the sections.
func TestTheSectionsOfARealAortaAddUpToItsMask(t *testing.T) {
	s := files(t, "ct/aorta/ct", "ct/aorta/aorta")
	mask, err := volume.Read(s.Seg)
	require.NoError(t, err)
	r, profile := measured(t, prepared(t, s, ""))
	spacing, maskMM3, sectionsMM3 := mask.Affine.SpacingMM(), 0.0, 0.0
	for _, inside := range mask.Data {
		maskMM3 += float64(inside) * spacing[0] * spacing[1] * spacing[2]
	}
	for _, s := range profile.Sections {
		sectionsMM3 += s.AreaMM2 * r.line.Length() / float64(len(r.Points))
	}
	t.Logf("%.1f ml of %.1f", sectionsMM3/1000, maskMM3/1000)
	assert.InEpsilon(t, maskMM3, sectionsMM3, 0.06)
}
