package env_test

import (
	"math"
	"math/rand/v2"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

// testingT is what both *testing.T and *rapid.T have.
type testingT interface {
	require.TestingT
	Helper()
	Cleanup(func())
}

// straightTube returns a tube of radius 3 along x through the middle of a volume, with a peak every 5 voxels.
// Its wall map is 0 on the axis and its image is noise.
func straightTube(shape volume.Shape, spacingMM float64) *volume.Case {
	z, y, random := shape[0]/2, shape[1]/2, rand.New(rand.NewPCG(uint64(shape.Len()), 0))
	c := &volume.Case{
		Name: "tube", Shape: shape, Affine: volume.Affine{{0: spacingMM}, {1: spacingMM}, {2: spacingMM}, {3: 1}},
		Start: volume.Voxel{z, y, 1}, End: volume.Voxel{z, y, shape[2] - 2},
	}
	for i := range shape.Len() {
		v := shape.Voxel(i)
		radius := math.Hypot(float64(v[0]-z), float64(v[1]-y))
		geodesic := func(end volume.Voxel) float32 {
			if radius > 3 {
				return float32(math.Inf(-1))
			}
			return float32(spacingMM * math.Hypot(radius, float64(v[2]-end[2])))
		}
		c.Image, c.Wall = append(c.Image, random.Float32()), append(c.Wall, float32(min(radius/8, 1)))
		c.Seg = append(c.Seg, radius <= 3)
		c.GeodesicStart, c.GeodesicEnd = append(c.GeodesicStart, geodesic(c.Start)), append(c.GeodesicEnd, geodesic(c.End))
	}
	for x := 6; x < shape[2]-2; x += 5 {
		c.Peaks = append(c.Peaks, volume.Voxel{z, y, x})
	}
	return c
}

func tube() *volume.Case { return straightTube(volume.Shape{11, 12, 63}, 2) }

func cpu(t testingT, threads int) graph.Device {
	device := graph.NewCPU(threads)
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	return device
}

func endings(t testingT, e *env.Env) map[env.Cause]int {
	counts, err := e.Endings()
	require.NoError(t, err)
	return counts
}

func newRunner(t testingT, rules env.Rules, o env.Options, cases ...*volume.Case) (*env.Env, *env.Runner) {
	t.Helper()
	if o.Device == nil {
		o.Device = cpu(t, 1)
	}
	e, err := env.New(cases, rules, o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	r, err := env.NewRunner(e)
	require.NoError(t, err)
	return e, r
}

// A walker drives one lane by moves.
type walker struct {
	t       testingT
	env     *env.Env
	runner  *env.Runner
	maxStep float32
}

func newWalker(t testingT, rules env.Rules, c *volume.Case) walker {
	e, r := newRunner(t, rules, env.Options{Lanes: 1}, c)
	w := walker{t, e, r, float32(e.Geometry().MaxStepVox)}
	w.restart(c.Start)
	return w
}

func (w walker) restart(at volume.Voxel) env.Beginning {
	first, err := w.runner.Reset(env.Start{Voxel: at})
	require.NoError(w.t, err)
	return first
}

func (w walker) move(z, y, x int) *env.Result {
	action := func(d int) float32 { return (float32(d)/w.maxStep + 1) / 2 }
	result, err := w.runner.Step([]float32{action(z), action(y), action(x)})
	require.NoError(w.t, err)
	return result
}

// repeat makes one move until the episode ends.
func (w walker) repeat(z, y, x int) *env.Result {
	for {
		if result := w.move(z, y, x); result.Cause[0] != env.Running {
			return result
		}
	}
}

func randomActions(random *rand.Rand, lanes int) []float32 {
	actions := make([]float32, 3*lanes)
	for i := range actions {
		actions[i] = random.Float32()
	}
	return actions
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
