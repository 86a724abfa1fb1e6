package ops_test

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
)

// dense adds no bias if that is the zero array.
func dense(x, weight, bias array) array {
	outs, ins := weight.shape[0], weight.shape[1]
	y := zeros(x.dtype, x.shape[0], outs)
	for n := range x.shape[0] {
		for o := range outs {
			sum := optional(bias.data, o)
			for i := range ins {
				sum += x.data[n*ins+i] * weight.data[o*ins+i]
			}
			y.data[n*outs+o] = sum
		}
	}
	return y
}

func denseCases(r source) (cases []opCase) {
	for _, c := range []struct {
		x     []int
		out   int
		bias  bool
		dtype tensor.Dtype
	}{
		{[]int{1, 1}, 1, true, f32},
		{[]int{1, 7}, 3, true, f32},
		{[]int{5, 9}, 1, true, f32},
		{[]int{7, 1}, 17, false, f32},
		{[]int{3, 2, 3, 1, 5}, 19, true, f32},
		{[]int{37, 131}, 35, true, f32},
		{[]int{3, 5}, 7, true, f64},
	} {
		in, gradients := []array{r.floats(c.x...), r.floats(c.out, sizeOf(c.x[1:]))}, []int{0, 1}
		if c.bias {
			in, gradients = append(in, r.floats(c.out)), append(gradients, 2)
		}
		for i := range in {
			in[i].dtype = c.dtype
		}
		cases = append(cases, opCase{
			name: fmt.Sprint("Dense/", c.dtype, c.x, c.out), inputs: in, gradients: gradients, tolerance: 1e-5,
			build:     func(in []*G.Node) []*G.Node { return one(ops.Dense(in[0], in[1], optional(in, 2))) },
			reference: func(in []array) []array { return []array{dense(in[0], in[1], optional(in, 2))} },
		})
	}
	return cases
}
