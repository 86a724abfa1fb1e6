package ops_test

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
)

func gather(dtype tensor.Dtype, read reader, cases, voxels array) array {
	shape := voxels.shape[:len(voxels.shape)-1]
	return filled(dtype, shape, func(i int) float64 {
		lane := i / sizeOf(shape[1:])
		return read(lane, cases.data[lane], voxels.point(i))
	})
}

func gatherCases(r source) (cases []opCase) {
	w := newWorld(r)
	for _, shape := range [][]int{{1}, {1, 1}, {13}, {3, 3}, {131, 37}} {
		lanes := w.cases(shape[0])
		voxels := w.voxels(r, lanes, shape[1:]...)
		cases = append(cases, opCase{
			name: fmt.Sprint("Gather/", shape), inputs: []array{lanes, voxels},
			build:     func(in []*G.Node) []*G.Node { return one(ops.Gather(w.volumes, in[0], in[1])) },
			reference: func(in []array) []array { return []array{gather(f32, w.value, in[0], in[1])} },
		}, opCase{
			name: fmt.Sprint("GatherBits/Regions", shape), inputs: []array{lanes, voxels},
			build:     func(in []*G.Node) []*G.Node { return one(ops.GatherBits(w.regions, in[0], in[1])) },
			reference: func(in []array) []array { return []array{gather(boolean, w.inRegion, in[0], in[1])} },
		}, opCase{
			name: fmt.Sprint("GatherBits/Mask", shape), inputs: []array{lanes, voxels, w.voxels(r, lanes, 5)},
			build: func(in []*G.Node) []*G.Node { return one(ops.GatherBits(w.drawn(in[0], in[2]), in[0], in[1])) },
			reference: func(in []array) []array {
				return []array{gather(boolean, w.denseDrawn(in[0], in[2]).at, in[0], in[1])}
			},
		})
	}
	return cases
}
