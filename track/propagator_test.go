package track

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func requireSameLines(t *testing.T, want, got []Streamline) {
	require.Len(t, got, len(want))
	for i, w := range want {
		require.Equal(t, []any{w.Seed, w.Stops, len(w.Points)}, []any{got[i].Seed, got[i].Stops, len(got[i].Points)}, "streamline %d", i)
		for j := range w.Points {
			require.InDeltaSlice(t, w.Points[j][:], got[i].Points[j][:], 1e-5)
		}
	}
}

func TestPropagatorMatchesPlainGoHoweverTheWorkIsSplit(t *testing.T) {
	seeds := append(append(scatteredSeeds(150), scatteredSeeds(31)...), volume.World{math.NaN(), 0, 0}, volume.World{1e300, 0, 0})
	for name, rules := range map[string]PropagatorOptions{
		"no limits": {Seed: 5}, "limits": {Seed: 1 << 40, MinLengthMM: 6, MaxLengthMM: 20}, "cut": {MinLengthMM: 6, MaxLengthMM: 20, KeepLong: true},
		"regions": withRegions(),
	} {
		t.Run(name, func(t *testing.T) {
			want, totals := wanderAll(seeds, rules)
			require.Greater(t, len(want), 50)
			require.Positive(t, min(totals.Outside, totals.TooShort))
			require.Equal(t, rules.MaxLengthMM > 0, totals.TooLong > 0)
			require.Equal(t, rules.Include != nil, totals.Rejected > 20)
			var first []Streamline
			for _, split := range []struct{ threads, chunk, lanes, pool int }{
				{1, 0, 0, 0}, {1, 1, 1, 0}, {2, 7, 3, 0}, {3, 100, 200, 0}, {5, 140, 9, 0},
				{1, 200, 16, 500}, {2, 10, 4, 7}, {1, 50, 2, 1}, // the pool overflows, and even a streamline does not fit
			} {
				o := rules
				o.Threads, o.Chunk, o.Lanes, o.PoolPoints = split.threads, split.chunk, split.lanes, split.pool
				p := newPropagator(t, wanderer{}, o)
				got := collect(t, p, seeds)
				if first == nil {
					requireSameLines(t, want, got)
					first = got
				}
				require.Equal(t, first, got, "%+v", split)
				require.Equal(t, totals, p.Totals(), "%+v", split)
			}
			stops := map[env.Cause]bool{}
			for _, s := range first {
				stops[s.Stops[0]], stops[s.Stops[1]] = true, true
			}
			assert.Equal(t, rules.KeepLong, stops[env.TooLong])
			if name == "no limits" {
				assert.Len(t, stops, 4, "every way that a wanderer stops")
			}
		})
	}
}

func TestBatchesArePackedWithOffsets(t *testing.T) {
	seeds := scatteredSeeds(40)
	want, _ := wanderAll(seeds, PropagatorOptions{})
	var got []Streamline
	batches := 0
	for b, err := range newPropagator(t, wanderer{}, PropagatorOptions{Chunk: 10}).Batches(context.Background(), SeedsAt(seeds...)) {
		require.NoError(t, err)
		require.Len(t, b.Offsets, b.Len()+1)
		require.Equal(t, []int{0, len(b.Points)}, []int{b.Offsets[0], b.Offsets[b.Len()]})
		for i := range b.Len() {
			got = append(got, Streamline{slices.Clone(b.Points[b.Offsets[i]:b.Offsets[i+1]]), b.Seeds[i], b.Stops[i]})
		}
		batches++
	}
	requireSameLines(t, want, got)
	assert.Greater(t, batches, 2)
}

func TestNoSeedsAndNoStreamlines(t *testing.T) {
	p := newPropagator(t, wanderer{}, PropagatorOptions{Threads: 3})
	assert.Empty(t, collect(t, p, nil))
	assert.Zero(t, p.Totals())
	assert.Empty(t, collect(t, p, []volume.World{inWorld([3]float32{4, 4, 4}), {999, 0, 0}}))
	assert.Equal(t, Totals{Seeds: 2, Outside: 1}, p.Totals())
}

func endlessSeeds(count *int) func(yield func(volume.World, error) bool) {
	return func(yield func(volume.World, error) bool) {
		for *count = 1; yield(inWorld([3]float32{4, 7, 10}), nil); *count++ {
		}
	}
}

func TestEndingEarlyLeavesNothingRunningAndThePropagatorUsable(t *testing.T) {
	p, seeds := newPropagator(t, wanderer{}, PropagatorOptions{Threads: 2, Chunk: 16}), scatteredSeeds(60)
	want, goroutines := collect(t, p, seeds), runtime.NumGoroutine()
	var read int
	for name, end := range map[string]func(){
		"break": func() {
			for range p.Streamlines(context.Background(), endlessSeeds(&read)) {
				assert.Equal(t, 5*16, read, "the devices have the next chunks before the first is read, and no more")
				assert.ErrorContains(t, p.Close(), "end the loop")
				break
			}
		},
		"cancel": func() {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			var last error
			for _, last = range p.Streamlines(ctx, endlessSeeds(&read)) {
				cancel()
			}
			assert.ErrorIs(t, last, context.Canceled)
		},
		"bad seed": func() {
			bad, last := errors.New("line 3"), error(nil)
			for _, last = range p.Streamlines(context.Background(), func(yield func(volume.World, error) bool) {
				SeedsAt(seeds...)(yield)
				yield(volume.World{}, bad)
			}) {
			}
			assert.ErrorIs(t, last, bad)
		},
	} {
		end()
		for wait := 0; runtime.NumGoroutine() > goroutines && wait < 1000; wait++ {
			time.Sleep(time.Millisecond) // one that has been waited for may not have exited yet
		}
		assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines, name)
		assert.Equal(t, want, collect(t, p, seeds), name)
	}
}

func TestChunksAllocateNothing(t *testing.T) {
	p := newPropagator(t, wanderer{}, PropagatorOptions{Threads: 2, Chunk: 16})
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	allocations := func(chunks int) float64 {
		seeds := SeedsAt(scatteredSeeds(16 * chunks)...)
		return testing.AllocsPerRun(3, func() {
			for range p.Streamlines(context.Background(), seeds) {
			}
		})
	}
	// Starting a sequence takes a few, and the scheduler may take one or two.
	assert.InDelta(t, allocations(2), allocations(300), 5)
}

func TestMemoryDoesNotGrowWithTheSeeds(t *testing.T) {
	p := newPropagator(t, straight{shape: volume.Shape{1, 1, 3}, stepVox: 1}, PropagatorOptions{Threads: 2})
	bytes := func(perVoxel int) uint64 {
		var before, after runtime.MemStats
		mask := &volume.Volume{Shape: volume.Shape{1, 1, 1}, Affine: volume.Identity(), Data: []float32{1}}
		runtime.ReadMemStats(&before)
		require.NoError(t, pathfile.WriteSeq(filepath.Join(t.TempDir(), "out.tck"), func(yield func([][3]float32, error) bool) {
			for s, err := range p.Streamlines(context.Background(), SeedsIn(mask, perVoxel, 0)) {
				if !yield(s.Points, err) {
					return
				}
			}
		}))
		runtime.ReadMemStats(&after)
		require.EqualValues(t, perVoxel, p.Totals().Streamlines)
		return after.TotalAlloc - before.TotalAlloc
	}
	few := bytes(10_000)
	assert.Less(t, bytes(1_000_000), few+100_000, "all that is allocated, freed or not")
}

// A straight getter steps one heading at a time, and starts one streamline along x.
type straight struct {
	shape   volume.Shape
	stepVox float32
	spoil   func(*Beginnings, *Advance)
}

func (g straight) Grid() (volume.Shape, volume.Affine) { return g.shape, volume.Identity() }

func (g straight) Begin(seeds Seeds) (Beginnings, error) {
	s, n := expr.In(seeds.Points.Graph()), seeds.Points.Shape()[0]
	b := Beginnings{
		Directions: s.Input("x", tensor.New(tensor.WithBacking([]float32{0, 0, g.stepVox}))).Broadcast(n, 1, 3).Node,
		Counts:     s.Number(tensor.Int32, 1).Broadcast(n).Node,
	}
	if g.spoil != nil {
		g.spoil(&b, &Advance{})
	}
	return b, s.Err()
}

func (g straight) Advance(l Lanes) (Advance, error) {
	s := expr.In(l.Points.Graph())
	a := Advance{Points: s.Wrap(l.Points).Add(s.Wrap(l.Headings)).Node, Headings: l.Headings, Stop: s.Wrap(l.Steps).Mul(0).Node}
	if g.spoil != nil {
		g.spoil(&Beginnings{}, &a)
	}
	return a, s.Err()
}

func TestLengthLimitsIncludeTheirEndsAndCutNothing(t *testing.T) {
	// The line runs from x = -0.45 to 20.45.
	lengths := func(o PropagatorOptions) (points []int) {
		for _, s := range collect(t, newPropagator(t, straight{shape: volume.Shape{1, 1, 21}, stepVox: 0.1}, o), []volume.World{{10.05, 0, 0}}) {
			points = append(points, len(s.Points))
		}
		return points
	}
	assert.Equal(t, []int{210}, lengths(PropagatorOptions{MinLengthMM: 20.9, MaxLengthMM: 20.9}))
	assert.Empty(t, lengths(PropagatorOptions{MinLengthMM: 20.95}))
	assert.Empty(t, lengths(PropagatorOptions{MaxLengthMM: 20.85}))
	assert.Equal(t, []int{209}, lengths(PropagatorOptions{MaxLengthMM: 20.85, KeepLong: true}))

	long := newPropagator(t, straight{shape: volume.Shape{1, 1, 50000}, stepVox: 1}, PropagatorOptions{MaxLengthMM: 1e6, SeedCount: 1})
	assert.Len(t, collect(t, long, []volume.World{{7, 0, 0}})[0].Points, 50000, "longer than the pool")
}

func TestAGetterThatGoesNowhereEnds(t *testing.T) {
	for _, step := range []float32{0, float32(math.NaN())} {
		p := newPropagator(t, straight{shape: volume.Shape{3, 3, 3}, stepVox: step}, PropagatorOptions{Threads: 1})
		assert.Empty(t, collect(t, p, []volume.World{{1, 1, 1}}))
		assert.Equal(t, Totals{Seeds: 1, TooShort: 1}, p.Totals())
	}
}

func TestPropagatorRefusesBadGettersAndOptions(t *testing.T) {
	for want, spoil := range map[string]func(*Beginnings, *Advance){
		"Begin: it must give Directions and Counts": func(b *Beginnings, _ *Advance) { b.Counts = nil },
		"want (1024, K, 3)":                         func(b *Beginnings, _ *Advance) { b.Directions = b.Counts },
		"Counts is float32, want int32":             func(b *Beginnings, _ *Advance) { b.Counts = b.Directions },
		"Advance: it must give":                     func(_ *Beginnings, a *Advance) { a.Stop = nil },
		"Stop is float32, want int32":               func(_ *Beginnings, a *Advance) { a.Stop = a.Points },
	} {
		_, err := NewPropagator(straight{shape: volume.Shape{3, 3, 3}, spoil: spoil}, PropagatorOptions{})
		assert.ErrorContains(t, err, want)
	}
	for _, o := range []PropagatorOptions{
		{Chunk: -1}, {Lanes: -1}, {Threads: -1}, {PoolPoints: -1}, {MinLengthMM: math.NaN()}, {MaxLengthMM: math.Inf(1)},
		{MinLengthMM: 5, MaxLengthMM: 4}, {MinLengthMM: 2000}, {Devices: []graph.Device{nil}},
	} {
		_, err := NewPropagator(wanderer{}, o)
		assert.Error(t, err, "%+v", o)
	}
	p := newPropagator(t, wanderer{}, PropagatorOptions{})
	require.NoError(t, p.Close())
	for _, err := range p.Streamlines(context.Background(), SeedsAt()) {
		assert.ErrorContains(t, err, "closed")
	}
}

func TestSeedsInAMask(t *testing.T) {
	mask := &volume.Volume{Shape: volume.Shape{2, 2, 3}, Affine: wandererAffine, Data: make([]float32, 12)}
	seeds := func(perVoxel int, key uint64) (points []volume.World) {
		for p, err := range SeedsIn(mask, perVoxel, key) {
			require.NoError(t, err)
			points = append(points, p)
		}
		return points
	}
	mask.Data[2], mask.Data[7], mask.Data[9] = 1, -1, 0.5
	voxels := []volume.Voxel{{0, 0, 2}, {1, 1, 0}}
	assert.Equal(t, []volume.World{mask.Affine.ToWorld(voxels[0].Point()), mask.Affine.ToWorld(voxels[1].Point())}, seeds(1, 0))

	many := seeds(500, 3)
	require.Len(t, many, 1000)
	var spread float64
	for i, w := range many {
		p := mask.Affine.ToVoxel(w)
		require.Equal(t, voxels[i/500], p.Voxel())
		spread += math.Pow(p[i%3]-p.Voxel().Point()[i%3], 2) / 1000
	}
	assert.InDelta(t, 1.0/12, spread, 0.01)
	assert.NotEqual(t, many, seeds(500, 4))
	mask.Data[2] = 0
	assert.Equal(t, many[500:], seeds(500, 3), "a voxel's seeds do not depend on the others")
	for _, err := range SeedsIn(mask, 0, 0) {
		assert.ErrorContains(t, err, "seeds per voxel")
	}
}

// BenchmarkPropagator times the engine itself, with a getter that does all but nothing.
func BenchmarkPropagator(b *testing.B) {
	for _, threads := range []int{1, 2} {
		b.Run(fmt.Sprint("threads=", threads), func(b *testing.B) {
			p := newPropagator(b, straight{shape: volume.Shape{1, 1, 100}, stepVox: 1}, PropagatorOptions{Threads: threads})
			seeds := SeedsAt(slices.Repeat([]volume.World{{40, 0, 0}}, 20000)...)
			for b.Loop() {
				for _, err := range p.Batches(context.Background(), seeds) {
					require.NoError(b, err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(p.Totals().Points), "ns/point")
		})
	}
}
