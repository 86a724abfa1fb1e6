package fodf

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func TestRulesHoldOnAnisotropicObliqueGrids(t *testing.T) {
	sheared := obliqueGrid(3, 2, 2.5)
	sheared[0][1] += 0.4
	for _, c := range []struct {
		affine          volume.Affine
		basis           Basis
		frame           Frame
		order           int
		stepMM, degrees float64
	}{
		{obliqueGrid(1.5, 2.5, 4), Descoteaux07Legacy, VoxelFrame, 8, 0, 0},
		{obliqueGrid(4, -1.5, 2.5), Descoteaux07, WorldFrame, 6, 1.5, 45},
		{sheared, Tournier07, WorldFrame, 12, 1, 20},
		{obliqueGrid(-3, 2, 4), Tournier07Legacy, VoxelFrame, 2, 2, 60},
	} {
		t.Run(fmt.Sprint(c.basis, "/", c.frame), func(t *testing.T) {
			sh, stop, seeds := crossing(c.affine, c.basis, c.frame, c.order, 110)
			field := must(NewField(sh, stop, c.basis, c.frame))
			g := must(NewGetter(field, Options{Threshold: bundles.Threshold, Cutoff: NoCutoff, StepMM: c.stepMM, MaxAngleDeg: c.degrees}))
			requireReproduced(t, newReference(sh, stop, field, g.Options()).track(seeds), propagate(t, g, track.PropagatorOptions{}, seeds))
		})
	}
}

// bristles returns a field with 20 or so sharp lobes in each voxel, and a seed in its middle.
func bristles() (sh, stop *volume.Volume, seeds []volume.World) {
	const order = 24
	coefficients := make([]float64, coefficientsOf(order))
	var lobes []r3.Vec
	for i, v := range DefaultSphere().vertices {
		if !slices.ContainsFunc(lobes, func(l r3.Vec) bool { return within(26, l, v) }) {
			lobes = append(lobes, v)
			floats.AddScaled(coefficients, 1+float64(i)/1500, Descoteaux07Legacy.At(order, [3]float64{v.X, v.Y, v.Z}))
		}
	}
	sh, stop = uniformField(volume.Identity(), coefficients)
	return sh, stop, []volume.World{{4.1, 4.2, 4.3}}
}

func TestEveryPeakStartsAStreamline(t *testing.T) {
	assert.Equal(t, maxPeaks, int(1/(1-math.Cos(math.Acos(peakCos)/2))))
	sh, stop, seeds := bristles()
	field := must(NewField(sh, stop, Descoteaux07Legacy, ""))
	g := must(NewGetter(field, Options{MaxAngleDeg: 15, Cutoff: NoCutoff}))
	want := newReference(sh, stop, field, g.Options()).track(seeds)
	require.Greater(t, len(want), 20)
	requireReproduced(t, want, propagate(t, g, track.PropagatorOptions{}, seeds))
}

func TestFirstStepsAreDrawnInProportionToTheAmplitudes(t *testing.T) {
	const draws = 6000
	sh, stop := uniformField(volume.Identity(), Tournier07.At(6, [3]float64{2. / 7, 3. / 7, 6. / 7}))
	field, seed := must(NewField(sh, stop, Tournier07, "")), r3.Vec{X: 4, Y: 4, Z: 4}
	g := must(NewGetter(field, Options{Algorithm: Probabilistic, Cutoff: NoCutoff, StepMM: 3, MaxAngleDeg: 27}))
	r, vertices := newReference(sh, stop, field, g.Options()), DefaultSphere().vertices
	want, peak := r.pmf(seed), r.peaks(seed)[0]
	for v := range want {
		if !within(27, vertices[v], peak) {
			want[v] = 0
		}
	}
	floats.Scale(draws/floats.Sum(want), want)

	got := make([]float64, len(want))
	for _, l := range propagate(t, g, track.PropagatorOptions{}, slices.Repeat([]volume.World{{4, 4, 4}}, draws)) {
		next := l.points[slices.Index(l.points, volume.World{4, 4, 4})+1]
		step := r3.Unit(r3.Sub(r3.Vec{X: next[0], Y: next[1], Z: next[2]}, seed))
		got[slices.IndexFunc(vertices, func(v r3.Vec) bool { return within(1, v, step) })]++
	}
	require.EqualValues(t, draws, floats.Sum(got))
	chiSquare, freedom := 0.0, -1.0
	for v, expected := range want {
		if expected == 0 {
			require.Zero(t, got[v])
			continue
		}
		chiSquare, freedom = chiSquare+(got[v]-expected)*(got[v]-expected)/expected, freedom+1
	}
	require.Greater(t, freedom, 20.0)
	assert.Less(t, chiSquare, distuv.ChiSquared{K: freedom}.Quantile(0.999))
}

func TestDrawsDependOnTheSeedAlone(t *testing.T) {
	sh, stop, seeds := crossing(obliqueGrid(2, 3, 4), Tournier07, WorldFrame, 8, 100)
	g := must(NewGetter(must(NewField(sh, stop, Tournier07, "")), Options{Algorithm: Probabilistic, Threshold: bundles.Threshold}))
	want := propagate(t, g, track.PropagatorOptions{Threads: 1, Seed: 5}, seeds)
	require.Equal(t, want, propagate(t, g, track.PropagatorOptions{Threads: 3, Seed: 5, Chunk: 7, Lanes: 5}, seeds))
	same, _ := reproduced(want, propagate(t, g, track.PropagatorOptions{Seed: 6}, seeds))
	assert.Zero(t, same)
}

func TestOneVoxelChangesOnlyTheStreamlinesNearIt(t *testing.T) {
	for _, algorithm := range []Algorithm{Deterministic, Probabilistic} {
		sh, stop, seeds := crossing(obliqueGrid(3, 3, 3), Descoteaux07Legacy, VoxelFrame, 8, 200)
		run := func() []line {
			g := must(NewGetter(must(NewField(sh, stop, "", "")), Options{Algorithm: algorithm, Threshold: bundles.Threshold, Cutoff: 0.05}))
			return propagate(t, g, track.PropagatorOptions{}, seeds)
		}
		before, voxel := run(), sh.Affine.ToVoxel(seeds[0]).Voxel()
		for k, y := range Descoteaux07Legacy.At(8, [3]float64{0.8, 0, 0.6}) {
			sh.Data[k*sh.Shape.Len()+sh.Shape.Index(voxel)] = float32(y)
		}
		after, centre, changed, far := run(), voxel.Point(), 0, 0
		for _, l := range before {
			near := slices.ContainsFunc(l.points, func(w volume.World) bool {
				p := sh.Affine.ToVoxel(w)
				return floats.Distance(p[:], centre[:], math.Inf(1)) < 1.001
			})
			kept := slices.ContainsFunc(after, func(a line) bool { return a.seed == l.seed && slices.Equal(a.points, l.points) })
			require.True(t, near || kept, "a streamline of seed %d changed", l.seed)
			if !kept {
				changed++
			}
			if !near {
				far++
			}
		}
		assert.Positive(t, changed)
		assert.Greater(t, far, len(before)/2)
	}
}

func TestEachEndSaysWhyItStopped(t *testing.T) {
	sh, stop := uniformField(volume.Identity(), Tournier07.At(4, [3]float64{1, 0, 0}))
	for i := range stop.Data {
		x := stop.Shape.Voxel(i)[2]
		if x >= 6 {
			stop.Data[i] = 0.3
		}
		for k := 0; x <= 2 && k < 15; k++ {
			sh.Data[k*len(stop.Data)+i] = 0
		}
	}
	sphere := must(NewSphere([]volume.World{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}))
	g := must(NewGetter(must(NewField(sh, stop, Tournier07, "")), Options{Threshold: 0.3, Cutoff: NoCutoff, StepMM: 1, Sphere: sphere}))
	assert.Equal(t, []line{{
		points: []volume.World{{1.5, 4.25, 4}, {2.5, 4.25, 4}, {3.5, 4.25, 4}, {4.5, 4.25, 4}, {5.5, 4.25, 4}},
		stops:  [2]env.Cause{env.NoDirection, env.LeftMask},
	}}, propagate(t, g, track.PropagatorOptions{}, []volume.World{{4.5, 4.25, 4}, {1, 4, 4}, {-3, 4, 4}}))
}

func TestNewGetterRefuses(t *testing.T) {
	sh, stop := uniformField(volume.Identity(), make([]float64, 6))
	for message, o := range map[string]Options{
		"step is -1 mm":            {StepMM: -1},
		"step is 1e-09 mm":         {StepMM: 1e-9},
		"angle is 91 degrees":      {MaxAngleDeg: 91},
		"threshold is NaN":         {Threshold: math.NaN()},
		"cutoff is NaN":            {Cutoff: math.NaN()},
		"probe is -1 mm":           {ProbeMM: -1},
		"takes a diffusion series": {Algorithm: Bootstrap},
		"not made by NewSpher":     {Sphere: &Sphere{}},
	} {
		_, err := NewGetter(must(NewField(sh, stop, "", "")), o)
		assert.ErrorContains(t, err, message)
	}
	_, err := NewGetter(&Field{}, Options{})
	assert.ErrorContains(t, err, "NewField")
}
