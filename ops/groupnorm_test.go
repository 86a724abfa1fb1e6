package ops_test

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

func groupNorm(x, weight, bias array, groups int, epsilon float64) array {
	y, spatial := zeros(f32, x.shape...), sizeOf(x.shape[2:])
	members := x.shape[1] / groups * spatial
	for first := 0; first < len(x.data); first += members {
		mean, variance := 0.0, 0.0
		for _, v := range x.data[first : first+members] {
			mean += v / float64(members)
		}
		for _, v := range x.data[first : first+members] {
			variance += (v - mean) * (v - mean) / float64(members)
		}
		for i := first; i < first+members; i++ {
			channel := i / spatial % x.shape[1]
			y.data[i] = (x.data[i]-mean)/math.Sqrt(variance+epsilon)*weight.data[channel] + bias.data[channel]
		}
	}
	return y
}

func groupNormCases(r source) (cases []opCase) {
	for _, c := range []struct {
		x              []int
		groups, probes int
	}{
		{[]int{1, 1, 5}, 1, 0},
		{[]int{3, 15}, 3, 0},
		{[]int{1, 6, 3, 5, 1}, 2, 0},
		{[]int{3, 5, 7, 3}, 5, 0},
		{[]int{2, 18, 3, 3, 3}, 1, 0},
		{[]int{7, 12, 9, 7, 9}, 4, 4},
	} {
		cases = append(cases, opCase{
			name: fmt.Sprint("GroupNorm/", c.x, c.groups), inputs: []array{r.uniform(-1, 3, c.x...), r.floats(c.x[1]), r.floats(c.x[1])},
			gradients: []int{0, 1, 2}, probes: c.probes, tolerance: 1e-5,
			build:     func(in []*G.Node) []*G.Node { return one(ops.GroupNorm(in[0], in[1], in[2], c.groups, 0.01)) },
			reference: func(in []array) []array { return []array{groupNorm(in[0], in[1], in[2], c.groups, 0.01)} },
		})
	}
	return cases
}
