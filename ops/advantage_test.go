package ops_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
)

// advantages sums, for each step, the discounted errors up to the end of its episode.
func advantages(in []array, gamma, lambda float64) array {
	rewards, values, next, terminated, truncated := in[0].data, in[1].data, in[2].data, in[3].data, in[4].data
	out, envs := zeros(f32, in[0].shape...), in[0].shape[1]
	for first := range out.data {
		for i, weight := first, 1.0; i < len(out.data); i, weight = i+envs, weight*gamma*lambda {
			target := rewards[i]
			if terminated[i] == 0 {
				target += gamma * next[i]
			}
			out.data[first] += weight * (target - values[i])
			if terminated[i] != 0 || truncated[i] != 0 {
				break
			}
		}
	}
	return out
}

func transitions(in []*G.Node) ops.Transitions {
	return ops.Transitions{Rewards: in[0], Values: in[1], NextValues: in[2], Terminated: in[3], Truncated: in[4]}
}

func advantageCases(r source) (cases []opCase) {
	for _, s := range [][]int{{1, 1}, {1, 5}, {9, 1}, {13, 7}, {65, 301}} {
		cases = append(cases, opCase{
			name: fmt.Sprint("Advantages/", s), tolerance: 1e-5,
			inputs:    []array{r.floats(s...), r.floats(s...), r.floats(s...), r.bools(0.15, s...), r.bools(0.15, s...)},
			build:     func(in []*G.Node) []*G.Node { return one(ops.Advantages(transitions(in), 0.99, 0.9)) },
			reference: func(in []array) []array { return []array{advantages(in, 0.99, 0.9)} },
		})
	}
	return cases
}

func TestTruncationBootstrapsAndTerminationDoesNot(t *testing.T) {
	// At the first of two steps, four environments go on, are truncated, terminate, and do both.
	steps := func(dtype tensor.Dtype, data ...float64) array { return vector(dtype, data...).reshaped(2, 4) }
	got := evaluate(t, func(in []*G.Node) []*G.Node { return one(ops.Advantages(transitions(in), 0.5, 0.5)) },
		steps(f32, 3, 3, 3, 3, 400, nan, nan, nan),
		steps(f32, 2, 2, 2, 2, 0, 0, 0, 0),
		steps(f32, 20, 20, nan, nan, 0, 0, 0, 0),
		steps(boolean, 0, 0, 1, 1, 0, 0, 0, 0),
		steps(boolean, 0, 1, 0, 1, 0, 0, 0, 0))
	assert.Equal(t, []float64{111, 11, 1, 1}, got[0].data[:4])
}
