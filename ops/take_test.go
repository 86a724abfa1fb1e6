package ops_test

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

func take(in []array) []array {
	table, rows := in[0], in[1]
	out, width := zeros(table.dtype, slices.Concat(rows.shape, table.shape[1:])...), sizeOf(table.shape[1:])
	for i := range out.data {
		if row := int(rows.data[i/width]); 0 <= row && row < table.shape[0] {
			out.data[i] = table.data[row*width+i%width]
		}
	}
	return []array{out}
}

func takeCases(r source) (cases []opCase) {
	add := func(table, rows array, gradients ...int) {
		cases = append(cases, opCase{
			name: fmt.Sprint("Take/", table.dtype, table.shape, rows.shape), inputs: []array{table, rows},
			build:     func(in []*G.Node) []*G.Node { return one(ops.Take(in[0], in[1])) },
			reference: take, gradients: gradients,
		})
	}
	double := r.floats(3, 2)
	double.dtype = f64
	add(r.floats(1), vector(i32, 0), 0)
	add(r.floats(5), scalar(i32, 3), 0)
	add(r.floats(5, 3), vector(i32, 4, -1, 4, 5, 0, math.MinInt32, math.MaxInt32), 0)
	add(r.floats(3, 1, 5), r.ints(-1, 3, 3, 7), 0)
	add(double, r.ints(0, 2, 7), 0)
	add(r.bools(0.5, 7, 3), r.ints(-1, 7, 9))
	add(r.ints(-99, 99, 31, 7), r.ints(0, 30, 9001))
	add(r.floats(5, 36), r.ints(-1, 5, 71), 0)
	return cases
}
