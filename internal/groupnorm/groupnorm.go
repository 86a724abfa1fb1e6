// Package groupnorm computes group normalisation and its gradients on channels-last tensors.
package groupnorm

import (
	"math"

	"github.com/clew/clew/internal/work"
)

// A Spec describes the normalisation of an (N,Spatial,Channels) tensor.
type Spec struct {
	N, Spatial, Channels, Groups int
	Epsilon                      float32
}

// Forward returns the tasks that set y and stats, which is (N,Groups,2): the mean and 1/std.
func (s Spec) Forward(y, stats, x, weight, bias []float32) []work.Task {
	count := float64(s.Spatial * s.Channels / s.Groups)
	return []work.Task{{Items: s.N * s.Groups, Cost: 4 * int(count), Run: func(_ []float32, lo, hi int) {
		for g := lo; g < hi; g++ {
			var mean, variance float64
			s.members(g, func(i, _ int) { mean += float64(x[i]) / count })
			s.members(g, func(i, _ int) { variance += (float64(x[i]) - mean) * (float64(x[i]) - mean) / count })
			m, r := float32(mean), float32(1/math.Sqrt(variance+float64(s.Epsilon)))
			stats[2*g], stats[2*g+1] = m, r
			s.members(g, func(i, c int) { y[i] = (x[i]-m)*r*weight[c] + bias[c] })
		}
	}}}
}

// BackwardWorkspace returns the number of float32 values that Backward needs.
func (s Spec) BackwardWorkspace() int { return 0 }

// Backward returns the tasks that set dx, dweight and dbias.
func (s Spec) Backward(dx, dweight, dbias, dy, x, stats, weight, workspace []float32) []work.Task {
	count := float32(s.Spatial * s.Channels / s.Groups)
	return []work.Task{{Items: 1, Run: func([]float32, int, int) {
		clear(dweight)
		clear(dbias)
		for g := range s.N * s.Groups {
			m, r := stats[2*g], stats[2*g+1]
			var level, slope float32
			s.members(g, func(i, c int) {
				dbias[c] += dy[i]
				dweight[c] += dy[i] * (x[i] - m) * r
				level += dy[i] * weight[c] / count
				slope += dy[i] * weight[c] * (x[i] - m) * r / count
			})
			s.members(g, func(i, c int) { dx[i] = r * (dy[i]*weight[c] - level - slope*(x[i]-m)*r) })
		}
	}}}
}

// members visits the index and channel of every element of a group, counted over all samples.
func (s Spec) members(group int, visit func(i, c int)) {
	width := s.Channels / s.Groups
	n, first := group/s.Groups, group%s.Groups*width
	for p := range s.Spatial {
		for c := first; c < first+width; c++ {
			visit((n*s.Spatial+p)*s.Channels+c, c)
		}
	}
}
