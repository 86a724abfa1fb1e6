package ops_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

// patch returns (lanes, voxels). Symmetries may be the zero array.
func patch(read reader, size point, cases, centres, symmetries array) array {
	out, offsets := zeros(f32, len(cases.data), count(size)), points(size)
	for lane, c := range cases.data {
		centre, symmetry := centres.point(lane), optional(symmetries.data, lane)
		for i, p := range offsets {
			d := orient(point{p[0] - size[0]/2, p[1] - size[1]/2, p[2] - size[2]/2}, symmetry)
			out.data[lane*len(offsets)+i] = read(lane, c, point{centre[0] + d[0], centre[1] + d[1], centre[2] + d[2]})
		}
	}
	return out
}

// A view is the inputs of a patch: cases, centres of spheres to draw, centres of patches, and perhaps symmetries.
type view struct {
	name   string
	size   point
	inputs []array
}

func (v view) window(in []*G.Node) ops.Window {
	return ops.Window{Size: v.size, Cases: in[0], Centres: in[2], Symmetries: optional(in, 3)}
}

func (v view) patch(read reader, in []array) array {
	return patch(read, v.size, in[0], in[2], optional(in, 3))
}

func (w *world) views(r source) (views []view) {
	add := func(name string, size point, cases, centres array, symmetries ...array) {
		in := append([]array{cases, w.voxels(r, cases, 4), centres}, symmetries...)
		views = append(views, view{fmt.Sprint(name, size, len(cases.data)), size, in})
	}
	for _, size := range []point{{1, 1, 1}, {3, 5, 1}, {4, 7, 10}} {
		few, many := w.cases(1), w.cases(151)
		add("plain", size, few, w.voxels(r, few))
		add("plain", size, many, w.voxels(r, many))
		add("turned", size, few, w.voxels(r, few), everySymmetry(1))
		add("turned", size, many, w.voxels(r, many), everySymmetry(151))
	}
	wide := w.cases(13)
	add("wider_than_the_cases", point{19, 20, 45}, wide, w.voxels(r, wide), r.ints(0, 9, 13))
	add("a_word_wide", point{5, 11, 32}, wide, w.voxels(r, wide))
	add("whole_bytes", point{9, 17, 16}, wide, w.voxels(r, wide), r.ints(0, ops.Symmetries-1, 13))

	// Every symmetry at the middle of a case, at both corners, and just outside them.
	spots := []point{{5, 9, 10}, {0, 0, 0}, {10, 18, 20}, {-1, -2, -1}, {12, 19, 21}}
	lanes := len(spots) * ops.Symmetries
	centres := filled(i32, []int{lanes, 3}, func(i int) float64 { return float64(spots[i/3/ops.Symmetries][i%3]) })
	symmetries := filled(i32, []int{lanes}, func(i int) float64 { return float64(i % ops.Symmetries) })
	add("every_symmetry", point{4, 5, 8}, zeros(i32, lanes), centres, symmetries)
	return views
}

func patchCases(r source) (cases []opCase) {
	w := newWorld(r)
	for _, v := range w.views(r) {
		cases = append(cases, opCase{
			name: "GatherPatch/" + v.name, inputs: v.inputs, tolerance: 1e-6,
			build: func(in []*G.Node) []*G.Node {
				window := v.window(in)
				return one(ops.GatherPatch(window,
					ops.Channel{Volumes: w.volumes},
					ops.Channel{Packed: must(ops.PackPatch(w.regions, window)), Mean: 0.25, Std: 3},
					ops.Channel{Volumes: w.volumes, Mean: 1.5, Std: 0.3},
					ops.Channel{Packed: must(ops.PackPatch(w.drawn(in[0], in[1]), window)), Mean: 2},
					ops.Channel{Volumes: w.volumes, Halved: true}))
			},
			reference: func(in []array) []array {
				values := v.patch(w.value, in)
				channels := []array{values, v.patch(w.inRegion, in), values, v.patch(w.denseDrawn(in[0], in[1]).at, in)}
				halves := filled(i32, in[2].shape, func(i int) float64 { return math.Floor(in[2].data[i] / 2) })
				channels = append(channels, patch(w.value, v.size, in[0], halves, optional(in, 3)))
				means, stds, n := []float64{0, 0.25, 1.5, 2, 0}, []float64{1, 3, 0.3, 1, 1}, count(v.size)
				return []array{filled(f32, slices.Concat(in[0].shape, []int{5}, v.size[:]), func(i int) float64 {
					lane, c := i/n/5, i/n%5
					return (channels[c].data[lane*n+i%n] - means[c]) / stds[c]
				})}
			},
		})
	}
	return cases
}

func TestGatherPatchKeepsItsOwnChannels(t *testing.T) {
	first := must(ops.NewVolumes([]point{cube(1)}, [][]float32{{1}}))
	second := must(ops.NewVolumes([]point{cube(1)}, [][]float32{{2}}))
	got := evaluate(t, func(in []*G.Node) []*G.Node {
		channels := []ops.Channel{{Volumes: first}}
		out := one(ops.GatherPatch(ops.Window{Size: cube(1), Cases: in[0], Centres: in[1]}, channels...))
		channels[0].Volumes = second
		return out
	}, zeros(i32, 1), zeros(i32, 1, 3))
	assert.Equal(t, []float64{1}, got[0].data)
}
