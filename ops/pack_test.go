package ops_test

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

// pack takes (lanes, voxels) zeros and ones.
func pack(bits array) array {
	lanes, n := bits.shape[0], bits.shape[1]
	out := zeros(i32, lanes, (n+31)/32)
	for i, bit := range bits.data {
		lane, at := i/n, i%n
		out.data[lane*out.shape[1]+at/32] += bit * float64(int32(1)<<(at%32))
	}
	return out
}

func packCases(r source) (cases []opCase) {
	w := newWorld(r)
	for _, v := range w.views(r) {
		cases = append(cases, opCase{
			name: "PackPatch/Regions/" + v.name, inputs: v.inputs,
			build:     func(in []*G.Node) []*G.Node { return one(ops.PackPatch(w.regions, v.window(in))) },
			reference: func(in []array) []array { return []array{pack(v.patch(w.inRegion, in))} },
		}, opCase{
			name: "PackPatch/Mask/" + v.name, inputs: v.inputs,
			build:     func(in []*G.Node) []*G.Node { return one(ops.PackPatch(w.drawn(in[0], in[1]), v.window(in))) },
			reference: func(in []array) []array { return []array{pack(v.patch(w.denseDrawn(in[0], in[1]).at, in))} },
		})
	}

	// Rows of a whole word, from every place in a brick, and past both ends of a case.
	long, lanes := worldOf(r, point{10, 19, 53}), 57
	centres := filled(i32, []int{lanes, 3}, func(i int) float64 { return float64(i/3%[]int{11, 21, lanes}[i%3] - 2) })
	v := view{size: point{3, 17, 32}, inputs: []array{zeros(i32, lanes), centres, centres}}
	return append(cases, opCase{
		name: "PackPatch/Regions/every_column", inputs: v.inputs,
		build:     func(in []*G.Node) []*G.Node { return one(ops.PackPatch(long.regions, v.window(in))) },
		reference: func(in []array) []array { return []array{pack(v.patch(long.inRegion, in))} },
	})
}
