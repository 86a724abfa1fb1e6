package ops_test

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
)

// scattered returns the reference of a scatter. Its arrays are the indices, the rows and the state.
func scattered(write func(dtype tensor.Dtype, old, x float64) float64) func(in []array) []array {
	return func(in []array) []array {
		next, width := in[2].clone(), sizeOf(in[2].shape[1:])
		for i, x := range in[1].data {
			if row := int(in[0].data[i/width]); 0 <= row && row < next.shape[0] {
				at := row*width + i%width
				next.data[at] = write(next.dtype, next.data[at], x)
			}
		}
		return []array{next, next}
	}
}

// sumAs rounds or wraps a sum as its dtype does, so that the cases are exact and show the order of the additions.
func sumAs(dtype tensor.Dtype, x, y float64) float64 {
	switch dtype {
	case f32:
		return float64(float32(x) + float32(y))
	case i32:
		return float64(int32(x) + int32(y))
	}
	return x + y
}

func scatterCases(r source) (cases []opCase) {
	random := func(dtype tensor.Dtype, shape []int) array {
		return filled(dtype, shape, func(int) float64 {
			switch dtype {
			case boolean:
				return float64(r.IntN(2))
			case i32:
				return float64(int32(r.Uint32()))
			case i64:
				return float64(r.Int64N(1<<40) - 1<<39)
			}
			return r.NormFloat64()
		})
	}
	add := func(name string, indices array, dtype tensor.Dtype, shape ...int) {
		c := opCase{
			inputs: []array{indices, random(dtype, slices.Concat(indices.shape, shape[1:]))},
			states: []array{random(dtype, shape)},
		}
		name = fmt.Sprint(name, "/", dtype, shape, indices.shape)
		c.name, c.reference = "ScatterSet/"+name, scattered(func(_ tensor.Dtype, _, x float64) float64 { return x })
		c.build = func(in []*G.Node) []*G.Node { return one(ops.ScatterSet(in[2], in[0], in[1])) }
		if cases = append(cases, c); dtype == boolean {
			return
		}
		c.name, c.reference = "ScatterAdd/"+name, scattered(sumAs)
		c.build = func(in []*G.Node) []*G.Node { return one(ops.ScatterAdd(in[2], in[0], in[1])) }
		cases = append(cases, c)
	}
	add("one", scalar(i32, 3), f32, 5)
	add("one", vector(i32, 0), f32, 1, 3)
	add("distinct", vector(i32, 4, 0, 2), f32, 5, 3, 7)
	add("out_of_range", vector(i32, -1, 5, math.MinInt32, math.MaxInt32, -1), f32, 5, 3)
	add("all_the_same", zeros(i32, 257), f32, 2, 3)
	for _, dtype := range []tensor.Dtype{f32, f64, i32, i64, boolean} {
		add("repeated", r.ints(-1, 7, 3, 11), dtype, 7, 3)
	}
	add("wide", r.ints(0, 2, 5), f32, 3, 2052)
	add("one_run", r.ints(-9, 99, 256), f32, 90, 4)
	add("two_merges", r.ints(-9, 999, 4400), f32, 990)
	return cases
}
