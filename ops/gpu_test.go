//go:build gpu

package ops_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
	"github.com/clew/clew/ops"
)

// exactOps give the CPU's bits on a GPU.
var exactOps = []string{
	"SetRow", "Take", "Uniform", "Shuffle", "Line", "Gather", "GatherBits", "ClearMask", "DrawSpheres", "Orient",
	"GatherPatch", "PackPatch", "ScatterSet", "ScatterAdd", "Pick",
}

func (c opCase) isOf(names ...string) bool {
	op, _, _ := strings.Cut(c.name, "/")
	return slices.Contains(names, op)
}

func (c opCase) requireSameAsCPU(t *testing.T, tolerance float64) {
	requireAllClose(t, c.runOn(t, cpu(t, 1)), c.runOn(t, gputest.Device(t)), tolerance, "against the CPU")
}

func TestGPUTable(t *testing.T) {
	device, host := gputest.Device(t), cpu(t, 1)
	for _, c := range table() {
		t.Run(c.name, func(t *testing.T) {
			require.NotPanics(t, func() {
				got := c.checkOn(t, device, c.want())
				if c.isOf(exactOps...) {
					requireAllClose(t, c.runOn(t, host), got, 0, "against the CPU")
				}
			})
		})
	}
}

func TestGPULoopsLongerThanTheGrid(t *testing.T) {
	ops.LimitGrids(t, 2)
	for _, c := range table() {
		if c.isOf(exactOps...) || c.isOf("BetaSample", "Advantages", "ClipGradients", "AdamW") {
			t.Run(c.name, func(t *testing.T) { c.requireSameAsCPU(t, c.tolerance) })
		}
	}
}

func TestGPUMaskAgreesWithADenseOne(t *testing.T) { checkMaskAgreesWithADenseOne(t, gputest.Device(t)) }

func TestGPUFullPoolOverwritesNothing(t *testing.T) {
	checkFullPoolOverwritesNothing(t, gputest.Device(t))
}

// storeAfter clears and draws in a store, and returns every word of it.
func storeAfter(t require.TestingT, device graph.Device, store *ops.MaskStore, s ops.Spheres, condition, cases, centres array) []int64 {
	built := opCase{inputs: []array{condition, cases, centres}, build: func(in []*G.Node) []*G.Node {
		cleared := must(ops.ClearMask(must(store.State(in[0].Graph(), "mask")), in[0]))
		return []*G.Node{must(ops.DrawSpheres(cleared, in[1], in[2], s)).Node()}
	}}.instantiate()
	p := built.compile(t, device)
	defer p.Close()
	require.NoError(t, p.RunAll())
	return slices.Clone(graph.DataOf(built.outputs[0].Value()).([]int64))
}

// Most of these pools run out. One store stays on the CPU, and the other moves between the devices.
func TestGPULeavesTheCPUsBytesInAMask(t *testing.T) {
	w, host, device := newWorld(newSource()), cpu(t, 1), gputest.Device(t)
	rapid.Check(t, func(t *rapid.T) {
		lanes, bricks := rapid.IntRange(1, 13).Draw(t, "lanes"), rapid.IntRange(1, 18).Draw(t, "bricks")
		stays, moves := must(ops.NewMaskStore(w.shapes, lanes, bricks)), must(ops.NewMaskStore(w.shapes, lanes, bricks))
		r := source{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		for _, next := range []graph.Device{device, device, host, device} {
			s := ops.Spheres{RadiusVox: float64(rapid.IntRange(0, 40).Draw(t, "quarters")) / 4}
			if rapid.Bool().Draw(t, "region") {
				s.Region, s.OnlyInRegion = w.regions, rapid.Bool().Draw(t, "only")
			}
			condition, cases := r.bools(0.3, lanes), w.cases(lanes)
			centres := w.voxels(r, cases, rapid.IntRange(1, 4).Draw(t, "centres"))
			require.Equal(t, storeAfter(t, host, stays, s, condition, cases, centres), storeAfter(t, next, moves, s, condition, cases, centres))
		}
	})
}

func TestGPULargestSphere(t *testing.T) {
	for _, bricks := range []int{1000, 301} {
		after := func(device graph.Device) (words [][]int64) {
			store := must(ops.NewMaskStore([]point{cube(75)}, 1, bricks))
			for _, radius := range []float64{32, 1} {
				words = append(words, storeAfter(t, device, store, ops.Spheres{RadiusVox: radius},
					vector(boolean, 1), zeros(i32, 1), vector(i32, 33, 39, 39).reshaped(1, 1, 3)))
			}
			return words
		}
		assert.Equal(t, after(cpu(t, 1)), after(gputest.Device(t)), "a pool of %d bricks", bricks)
	}
}

// These are the sizes that training uses, and those longer along some axis than a block.
func TestGPULargePatches(t *testing.T) {
	r := newSource()
	w := worldOf(r, point{41, 50, 45})
	for _, size := range []point{cube(8), cube(32), {3, 2, 132}, {2, 3, 67}, {2, 300, 4}, {512, 1, 1}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			const lanes = ops.Symmetries
			cases := zeros(i32, lanes)
			v := view{size: size, inputs: []array{cases, w.voxels(r, cases, 20), r.ints(-2, 46, lanes, 3), indices(lanes)}}
			opCase{inputs: v.inputs, build: func(in []*G.Node) []*G.Node {
				window := v.window(in)
				drawn := must(ops.PackPatch(w.drawn(in[0], in[1]), window))
				patch := must(ops.GatherPatch(window, ops.Channel{Volumes: w.volumes, Mean: 1.5, Std: 0.3}, ops.Channel{Packed: drawn}))
				return []*G.Node{patch, drawn, must(ops.PackPatch(w.regions, window))}
			}}.requireSameAsCPU(t, 0)
		})
	}
}

// shifted returns x in memory that starts one element past a boundary.
func shifted(x *G.Node) *G.Node {
	return must(graph.Apply(graph.Op{Name: "Shifted", Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
		flat := b.Reshape(in[0], in[0].Size())
		return b.Reshape(b.Slice(b.Concat(0, b.Slice(flat, 0, 0, 1), flat), 0, 1, 1+flat.Size()), in[0].Shape()...)
	}}, x))
}

func TestGPURowsOffABoundary(t *testing.T) {
	r := newSource()
	for _, table := range []array{r.floats(5, 16), r.bools(0.5, 5, 16)} {
		opCase{inputs: []array{table, r.ints(-1, 5, 9), scalar(i32, 3)}, states: []array{table}, build: func(in []*G.Node) []*G.Node {
			row := must(ops.Take(in[0], G.NewConstant(int32(1))))
			return []*G.Node{must(ops.Take(shifted(in[0]), in[1])), must(ops.SetRow(in[3], in[2], shifted(row)))}
		}}.requireSameAsCPU(t, 0)
	}
}

func TestGPUScatterAndPickOffABoundary(t *testing.T) {
	r := newSource()
	opCase{inputs: []array{r.ints(-1, 5, 9), r.floats(9, 16)}, states: []array{r.floats(5, 16)}, build: func(in []*G.Node) []*G.Node {
		return []*G.Node{must(ops.Pick(shifted(in[1]), 0, []int{3, 1})), must(ops.ScatterSet(in[2], in[0], shifted(in[1])))}
	}}.requireSameAsCPU(t, 0)
}

func TestGPUVoxelsWrapAsOnTheCPU(t *testing.T) {
	ends := vector(i32, math.MaxInt32-1, math.MinInt32+1, 0, math.MinInt32, math.MaxInt32, 0).reshaped(2, 3)
	opCase{inputs: []array{ends, vector(i32, 4, -4, 1, -3, 2, 0).reshaped(2, 3), vector(i32, 47, 9)}, build: func(in []*G.Node) []*G.Node {
		return append(both(ops.Line(in[0], in[1], 4, 9)), must(ops.Orient(in[0], in[2])), must(ops.InverseOrient(in[0], in[2])))
	}}.requireSameAsCPU(t, 0)
}

func TestGPUBetaSampleAtExtremes(t *testing.T) {
	values := []float64{0, -1, nan, inf, math.SmallestNonzeroFloat32, 0.002, 0.5, 1, 300, math.MaxFloat32}
	n := len(values)
	alpha := filled(f32, []int{n * n, 3}, func(i int) float64 { return values[i/3/n] })
	beta := filled(f32, []int{n * n, 3}, func(i int) float64 { return values[i/3%n] })
	opCase{inputs: []array{scalar(i64, 1<<40), alpha, beta}, build: func(in []*G.Node) []*G.Node {
		return one(ops.BetaSample(ops.Stream{Seed: 7}, in[0], in[1], in[2]))
	}}.requireSameAsCPU(t, 1e-7)
}
