package ops_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/ops"
)

// A denseMask is the reference for a Mask whose pool never runs out.
type denseMask struct {
	world            *world
	set              [][]bool // for each lane, in the C order of its case
	voxels, inRegion []float64
}

func (w *world) denseMask(lanes int) *denseMask {
	m := &denseMask{world: w, voxels: make([]float64, lanes), inRegion: make([]float64, lanes)}
	for range lanes {
		m.set = append(m.set, make([]bool, count(w.bounds())))
	}
	return m
}

func (m *denseMask) at(lane int, c float64, p point) float64 {
	i, inside := place(m.world.shape(c), p)
	return number(inside && m.set[lane][i])
}

func (m *denseMask) clear(condition array) {
	for lane, holds := range condition.data {
		if holds != 0 {
			clear(m.set[lane])
			m.voxels[lane], m.inRegion[lane] = 0, 0
		}
	}
}

// bounds returns a shape that holds every case.
func (w *world) bounds() (all point) {
	for _, s := range w.shapes {
		all = point{max(all[0], s[0]), max(all[1], s[1]), max(all[2], s[2])}
	}
	return all
}

// middles returns centres at which a patch of the world's bounds starts at voxel (0, 0, 0).
func (w *world) middles(lanes int) array {
	return filled(i32, []int{lanes, 3}, func(i int) float64 { return float64(w.bounds()[i%3] / 2) })
}

func (w *world) emptyMask(cases *G.Node) ops.Mask {
	return must(must(ops.NewMaskStore(w.shapes, cases.Shape()[0], 1000)).State(cases.Graph(), "mask"))
}

// contents returns all that can be read of a mask: every voxel, packed, and the three counts.
func (w *world) contents(m ops.Mask, cases *G.Node) []*G.Node {
	centres := graph.Input(cases.Graph(), "middles", w.middles(cases.Shape()[0]).value())
	counts := must(m.Counts())
	all := must(ops.PackPatch(m, ops.Window{Size: w.bounds(), Cases: cases, Centres: centres}))
	return []*G.Node{all, counts.Voxels, counts.InRegion, counts.Full}
}

func (m *denseMask) contents(cases array) []array {
	lanes := len(m.set)
	all := pack(patch(m.at, m.world.bounds(), cases, m.world.middles(lanes), array{}))
	return []array{all, vector(i32, m.voxels...), vector(i32, m.inRegion...), zeros(boolean, lanes)}
}

func maskCases(r source) (cases []opCase) {
	w := newWorld(r)
	spheres := ops.Spheres{RadiusVox: 2.3, Region: w.regions}
	for _, condition := range []array{vector(boolean, 0), vector(boolean, 1), r.bools(0.5, 7)} {
		lanes := w.cases(len(condition.data))
		cases = append(cases, opCase{
			name: fmt.Sprint("ClearMask/", condition.data), runs: 2,
			inputs: []array{lanes, w.voxels(r, lanes, 5), condition, w.voxels(r, lanes, 3)},

			// Each version is read only after the nodes that write over it are made, and must still be its old self.
			build: func(in []*G.Node) []*G.Node {
				first := w.emptyMask(in[0])
				drawn := must(ops.DrawSpheres(first, in[0], in[1], spheres))
				cleared := must(ops.ClearMask(drawn, in[2]))
				last := must(ops.DrawSpheres(cleared, in[0], in[3], spheres))
				return slices.Concat(w.contents(first, in[0]), w.contents(drawn, in[0]), w.contents(cleared, in[0]), w.contents(last, in[0]))
			},
			reference: func(in []array) (results []array) {
				m := w.denseMask(len(condition.data))
				for range 2 {
					results = m.contents(in[0])
					m.draw(in[0], in[1], spheres)
					results = append(results, m.contents(in[0])...)
					m.clear(in[2])
					results = append(results, m.contents(in[0])...)
					m.draw(in[0], in[3], spheres)
					results = append(results, m.contents(in[0])...)
				}
				return results
			},
		})
	}
	return cases
}

// clearAndDraw runs a program of its own on a store, and returns the mask's contents.
func (w *world) clearAndDraw(t require.TestingT, device graph.Device, store *ops.MaskStore, condition, cases, centres array, s ops.Spheres) []array {
	return opCase{inputs: []array{condition, cases, centres}, build: func(in []*G.Node) []*G.Node {
		cleared := must(ops.ClearMask(must(store.State(in[0].Graph(), "mask")), in[0]))
		return w.contents(must(ops.DrawSpheres(cleared, in[1], in[2], s)), in[1])
	}}.runOn(t, device)
}

func TestMaskAgreesWithADenseOne(t *testing.T) { checkMaskAgreesWithADenseOne(t, cpu(t, 1)) }

func checkMaskAgreesWithADenseOne(t *testing.T, device graph.Device) {
	w := newWorld(newSource())
	rapid.Check(t, func(t *rapid.T) {
		lanes := rapid.IntRange(1, 2).Draw(t, "lanes")
		store, m, cases := must(ops.NewMaskStore(w.shapes, lanes, 1000)), w.denseMask(lanes), zeros(i32, lanes)
		for range rapid.IntRange(1, 8).Draw(t, "steps") {
			condition, centres := zeros(boolean, lanes), zeros(i32, lanes, rapid.IntRange(1, 3).Draw(t, "centres"), 3)
			for lane := range lanes {
				if rapid.IntRange(0, 2).Draw(t, "fate") == 2 {
					condition.data[lane], cases.data[lane] = 1, float64(rapid.IntRange(0, len(w.shapes)).Draw(t, "case"))
				}
			}
			for i := range centres.data {
				n := w.shape(cases.data[i/3/centres.shape[1]])[i%3]
				centres.data[i] = float64(rapid.IntRange(0, n).Draw(t, "coordinate"))
			}
			s := ops.Spheres{RadiusVox: float64(rapid.IntRange(0, 24).Draw(t, "quarters")) / 4}
			if rapid.Bool().Draw(t, "region") {
				s.Region, s.OnlyInRegion = w.regions, rapid.Bool().Draw(t, "only")
			}
			m.clear(condition)
			m.draw(cases, centres, s)
			requireAllClose(t, m.contents(cases), w.clearAndDraw(t, device, store, condition, cases, centres, s), 0, "the mask")
		}
	})
}

func TestFullPoolOverwritesNothing(t *testing.T) { checkFullPoolOverwritesNothing(t, cpu(t, 1)) }

func checkFullPoolOverwritesNothing(t *testing.T, device graph.Device) {
	w := newWorld(newSource())
	store, m, cases := must(ops.NewMaskStore(w.shapes, 2, 2)), w.denseMask(2), zeros(i32, 2)
	s := ops.Spheres{RadiusVox: 1, Region: w.regions}
	// step draws at a centre in lane 0. Lane 1, next in memory, keeps one sphere throughout.
	step := func(name string, reset bool, centre point, full bool, undrawn ...point) {
		condition, centres := vector(boolean, number(reset), 0), vector(i32, 0, 0, 0, 1, 1, 1).reshaped(2, 1, 3)
		centres.setPoint(0, centre)
		m.clear(condition)
		m.draw(cases, centres, s)
		for _, p := range undrawn {
			i, _ := place(w.shapes[0], p)
			m.set[0][i] = false
			m.voxels[0]--
			m.inRegion[0] -= w.inRegion(0, 0, p)
		}
		want := m.contents(cases)
		want[3].data[0] = number(full)
		requireAllClose(t, want, w.clearAndDraw(t, device, store, condition, cases, centres, s), 0, name)
	}
	step("one brick", false, point{3, 3, 3}, false)
	step("the last brick", false, point{3, 3, 11}, false)
	step("a box that meets a third brick, which the sphere does not", false, point{3, 6, 7}, false)
	step("a third brick", false, point{3, 7, 3}, true, point{3, 8, 3})
	step("a brick it has", false, point{5, 5, 5}, true)
	step("after a clear", true, point{3, 11, 15}, false)
}

func TestMaskCostsLittle(t *testing.T) {
	store := must(ops.NewMaskStore([]point{{400, 512, 512}}, 1, 1024))
	assert.Equal(t, 64+2*50*64*64+68*1024, store.BytesPerLane())
	assert.Equal(t, 4*64, must(ops.NewMaskStore([]point{cube(8)}, 1, 1024)).BytesPerLane(), "a pool is no larger than its case")
}

func TestNewMaskStoreRefusesWhatCannotFit(t *testing.T) {
	const bytes = 1 << 37
	if memory.CheckFits(bytes/100*99) == nil {
		t.Skip("this machine may hold the largest store")
	}
	shapes := []point{cube(512)}
	lanes := bytes / must(ops.NewMaskStore(shapes, 1, 64)).BytesPerLane()
	_, err := ops.NewMaskStore(shapes, lanes, 64)
	assert.ErrorContains(t, err, "do not fit: it needs about 144.")
}
