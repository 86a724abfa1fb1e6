package track

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/simd/philox"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

// A wanderer is a getter that uses all that a Propagator offers. Seed i starts i%4 streamlines, which turn at
// random, stop at random, and stop when a count that their lane keeps over both halves reaches wandererFuel.
type wanderer struct{}

const wandererFuel = 45

var (
	wandererShape      = volume.Shape{9, 14, 20}
	wandererAffine     = volume.Affine{{0.9, -0.8, 0.3, -7}, {0.4, 1.8, -0.5, 11}, {0, 0.6, 2.9, 3}, {0, 0, 0, 1}}
	wandererDirections = []float32{0, 0.125, 0.5, 0.25, -0.25, 0, -0.25, 0.125, -0.25}
)

func (wanderer) Grid() (volume.Shape, volume.Affine) { return wandererShape, wandererAffine }

func (wanderer) Begin(seeds Seeds) (Beginnings, error) {
	s := expr.In(seeds.Points.Graph())
	directions := s.Input("directions", tensor.New(tensor.WithShape(3, 3), tensor.WithBacking(wandererDirections)))
	return Beginnings{Directions: directions.Broadcast(seeds.Points.Shape()[0], 3, 3).Node, Counts: s.Wrap(seeds.Indices).Int().Mod(4).Node}, s.Err()
}

func (wanderer) Advance(l Lanes) (Advance, error) {
	s := expr.In(l.Points.Graph())
	u := s.Of(l.Random(5))
	state := s.State("tries", tensor.New(tensor.Of(tensor.Int32), tensor.WithShape(l.Points.Shape()[0])))
	tries := state.Assign(state.MaskedFill(s.Wrap(l.Fresh), 0).Add(1))
	headings := s.Wrap(l.Headings).Add(u.Columns(0, 3).Sub(0.5).Mul(0.25))
	stop := s.Number(tensor.Int32, float64(Going)).MaskedFill(u.Column(3).Less(0.0625), int(env.NoDirection)).
		MaskedFill(tries.AtLeast(wandererFuel), int(env.FirstOwnCause)).
		MaskedFill(s.Wrap(l.Backward).And(s.Wrap(l.Kept).Sub(s.Wrap(l.Steps)).Equal(7)), int(env.FirstOwnCause+1))
	return Advance{
		Points: s.Wrap(l.Points).Add(headings).Node, Headings: headings.Node, Stop: stop.Node,
		Tentative: u.Column(4).Less(0.25).Node, Writes: expr.Nodes(tries),
	}, s.Err()
}

func inWorld(p [3]float32) volume.World {
	return wandererAffine.ToWorld(volume.Point{float64(p[0]), float64(p[1]), float64(p[2])})
}

func insideWanderer(p [3]float32) bool {
	return wandererShape.Contains(volume.Point{float64(p[0]), float64(p[1]), float64(p[2])}.Voxel())
}

func lengthOf(points [][3]float32) (mm float64) {
	for i := 1; i < len(points); i++ {
		a, b := inWorld(points[i-1]), inWorld(points[i])
		mm += math.Sqrt(math.Pow(a[0]-b[0], 2) + math.Pow(a[1]-b[1], 2) + math.Pow(a[2]-b[2], 2))
	}
	return mm
}

// wanderOne tracks one streamline in plain Go, in voxels.
func wanderOne(seed [3]float32, key uint64, branch int, o PropagatorOptions) (points [][3]float32, stops [2]env.Cause) {
	heading := [3]float32(wandererDirections[3*branch:])
	first, tries := heading, 0
	points = [][3]float32{seed}
	for half := range 2 {
		firm, stop := len(points), Going
		forward := firm - 1
		for step := 0; stop == Going; step++ {
			u := func(j int) float32 {
				return philox.Float32(philox.Block(o.Seed, [4]uint32{uint32(2*step + half), uint32(branch<<24 | j/4), uint32(key), uint32(key >> 32)})[j%4])
			}
			next := points[len(points)-1]
			for a := range next {
				heading[a] += (u(a) - 0.5) * 0.25
				next[a] += heading[a]
			}
			switch tries++; {
			case half == 1 && forward == 7:
				stop = env.FirstOwnCause + 1
			case tries >= wandererFuel:
				stop = env.FirstOwnCause
			case u(3) < 0.0625:
				stop = env.NoDirection
			case !insideWanderer(next):
				stop = env.LeftImage
			case o.MaxLengthMM > 0 && lengthOf(append(points, next)) > o.MaxLengthMM*1.0001:
				stop = env.TooLong
			default:
				if points = append(points, next); u(4) >= 0.25 {
					firm = len(points)
				}
				if half == 0 && step == 0 {
					first = heading
				}
			}
		}
		points, stops[1-half], heading = points[:firm], stop, [3]float32{-first[0], -first[1], -first[2]}
		slices.Reverse(points)
	}
	return points, stops
}

// wanderAll is the reference for a Propagator with a wanderer.
func wanderAll(seeds []volume.World, o PropagatorOptions) (lines []Streamline, t Totals) {
	earlier := map[[3]float32]uint64{}
	for index, seed := range seeds {
		t.Seeds++
		v := wandererAffine.ToVoxel(seed)
		at := [3]float32{float32(v[0]), float32(v[1]), float32(v[2])}
		if !insideWanderer(at) {
			t.Outside++
			continue
		}
		key := hashOf(at, 0, earlier[at])
		earlier[at]++
		for branch := range index % 4 {
			points, stops := wanderOne(at, key, branch, o)
			passes := func(mask *volume.Volume) bool {
				return slices.ContainsFunc(points, func(p [3]float32) bool {
					v := mask.Affine.ToVoxel(inWorld(p)).Voxel()
					return mask.Shape.Contains(v) && mask.Data[mask.Shape.Index(v)] > 0
				})
			}
			misses := func(mask *volume.Volume) bool { return !passes(mask) }
			if slices.ContainsFunc(o.Exclude, passes) || len(points) > 1 && slices.ContainsFunc(o.Include, misses) {
				t.Rejected++
				continue
			}
			long := slices.Contains(stops[:], env.TooLong)
			if (!long || o.KeepLong) && (len(points) == 1 || lengthOf(points) < o.MinLengthMM*0.9999) {
				t.TooShort++
				continue
			}
			if long {
				if t.TooLong++; !o.KeepLong {
					continue
				}
			}
			for i, p := range points {
				w := inWorld(p)
				points[i] = [3]float32{float32(w[0]), float32(w[1]), float32(w[2])}
			}
			lines = append(lines, Streamline{points, int64(index), stops})
			t.Streamlines, t.Points = t.Streamlines+1, t.Points+int64(len(points))
		}
	}
	return lines, t
}

// speckled returns a mask on a grid of its own over most of the wanderer's image, with about one voxel in so many set.
func speckled(oneIn int, seed uint64) *volume.Volume {
	m := &volume.Volume{Shape: volume.Shape{11, 13, 9}, Affine: volume.Affine{{0, -2, 0.2, 9}, {3.1, 0, 0, 9}, {0.3, 0, 3, 4}, {3: 1}}}
	r := rand.New(rand.NewPCG(seed, 2))
	for range m.Shape.Len() {
		m.Data = append(m.Data, float32(1-r.IntN(oneIn)))
	}
	return m
}

func withRegions() PropagatorOptions {
	return PropagatorOptions{Include: []*volume.Volume{speckled(2, 1), speckled(3, 2)}, Exclude: []*volume.Volume{speckled(50, 3), speckled(40, 4)}}
}

// scatteredSeeds lie in the wanderer's image and a little beyond it.
func scatteredSeeds(n int) (seeds []volume.World) {
	r := rand.New(rand.NewPCG(1, 2))
	for range n {
		seeds = append(seeds, wandererAffine.ToWorld(volume.Point{10*r.Float64() - 1, 15*r.Float64() - 1, 21*r.Float64() - 1}))
	}
	return seeds
}

func newPropagator(t testing.TB, getter Getter, o PropagatorOptions) *Propagator {
	p, err := NewPropagator(getter, o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func collect(t testing.TB, p *Propagator, seeds []volume.World) (lines []Streamline) {
	for s, err := range p.Streamlines(context.Background(), SeedsAt(seeds...)) {
		require.NoError(t, err)
		s.Points = slices.Clone(s.Points)
		lines = append(lines, s)
	}
	return lines
}
