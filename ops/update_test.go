package ops_test

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

func updateCases(r source) (cases []opCase) {
	for _, c := range [][3]array{ // the state, the value and a condition
		{r.floats(), r.floats(), scalar(boolean, 1)},
		{r.floats(1), r.floats(1), vector(boolean, 0)},
		{r.floats(5, 3), r.floats(3), r.bools(0.5, 5, 1)},
		{r.ints(0, 99, 7, 3), r.ints(0, 99), r.bools(0.5, 7, 3)},
		{r.bools(0.5, 9), r.bools(0.5, 9), r.bools(0.5, 9)},
	} {
		name := fmt.Sprint(c[0].dtype, c[0].shape)
		cases = append(cases, opCase{
			name: "Assign/" + name, inputs: c[1:2], states: c[:1],
			build: func(in []*G.Node) []*G.Node { return one(ops.Assign(in[1], in[0])) },
			reference: func(in []array) []array {
				next := mapped(in[1].dtype, in, func(x []float64) float64 { return x[0] })
				return []array{next, next}
			},
		}, opCase{
			name: "MaskedUpdate/" + name, inputs: []array{c[2], c[1]}, states: c[:1],
			build: func(in []*G.Node) []*G.Node { return one(ops.MaskedUpdate(in[2], in[0], in[1])) },
			reference: func(in []array) []array {
				next := mapped(in[2].dtype, in, choose)
				return []array{next, next}
			},
		})
	}

	for _, shape := range [][]int{{1}, {5}, {1, 3}, {5, 3, 7}} {
		for _, index := range []int{-1, 0, 4, 5} {
			cases = append(cases, opCase{
				name:   fmt.Sprint("SetRow/", shape, index),
				inputs: []array{scalar(i32, float64(index)), r.floats(shape[1:]...)}, states: []array{r.floats(shape...)},
				build: func(in []*G.Node) []*G.Node { return one(ops.SetRow(in[2], in[0], in[1])) },
				reference: func(in []array) []array {
					next, row := in[2].clone(), in[1].data
					for i := range next.data {
						if i/len(row) == index {
							next.data[i] = row[i%len(row)]
						}
					}
					return []array{next, next}
				},
			})
		}
	}

	// As a rollout does: each run stores a row at a counter, which it then advances.
	return append(cases, opCase{
		name: "SetRow/at_a_counter", runs: 3,
		inputs: []array{vector(i32, 10, 20)}, states: []array{scalar(i32, 1), zeros(i32, 5, 2)},
		build: func(in []*G.Node) []*G.Node {
			next := must(ops.Assign(in[1], must(ops.Map(graph.Add, in[1], G.NewConstant(int32(1))))))
			return []*G.Node{next, must(ops.SetRow(in[2], in[1], must(ops.Map(graph.Add, in[0], in[1]))))}
		},
		reference: func([]array) []array {
			counter, rows := scalar(i32, 4), vector(i32, 0, 0, 11, 21, 12, 22, 13, 23, 0, 0).reshaped(5, 2)
			return []array{counter, rows, counter, rows}
		},
	})
}
