package groupnorm

import (
	"math"

	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

// A Spec describes the normalisation of an (N,Spatial,Channels) tensor. Spatial and Channels are positive, and
// Groups divides Channels.
type Spec struct {
	N, Spatial, Channels, Groups int
	// Epsilon is added to the variance.
	Epsilon float32
}

// Forward returns the tasks that set y, and stats, which is (N,Groups,2): each group's mean and 1/std.
func (s Spec) Forward(y, stats, x, weight, bias []float32) []work.Task {
	return []work.Task{s.perSample(func(r rows, n int) {
		s.forward(&r, s.sample(y, n), stats[2*n*s.Groups:], s.sample(x, n), weight, bias)
	})}
}

// BackwardWorkspace returns the number of float32 values that Backward needs.
func (s Spec) BackwardWorkspace() int { return s.N * 2 * s.Channels }

// Backward returns the tasks that set the gradients dx, dweight and dbias, given the stats of the forward pass.
func (s Spec) Backward(dx, dweight, dbias, dy, x, stats, weight, workspace []float32) []work.Task {
	// The workspace is (N,2,Channels): each sample's share of dweight and dbias.
	samples := s.perSample(func(r rows, n int) {
		shares := workspace[2*n*s.Channels:]
		s.backward(&r, s.sample(dx, n), shares, s.sample(dy, n), s.sample(x, n), stats[2*n*s.Groups:], weight)
	})
	total := work.Task{Items: s.Channels, Cost: 2 * s.N, Run: func(_ []float32, lo, hi int) {
		for c := lo; c < hi; c++ {
			var dw, db float64
			for n := range s.N {
				dw += float64(workspace[2*n*s.Channels+c])
				db += float64(workspace[(2*n+1)*s.Channels+c])
			}
			dweight[c], dbias[c] = float32(dw), float32(db)
		}
	}}
	return []work.Task{samples, total}
}

// perSample returns a task with an item for each sample. The rows go by value, or they would escape to the heap.
func (s Spec) perSample(run func(r rows, n int)) work.Task {
	length := rowLen(s.Spatial, s.Channels)
	return work.Task{
		Items:   s.N,
		Cost:    s.Spatial*s.Channels/2 + 4*length,
		Scratch: scratchPerValue * length,
		Run: func(scratch []float32, lo, hi int) {
			for n := lo; n < hi; n++ {
				run(newRows(scratch, length, s.Channels), n)
			}
		},
	}
}

func (s Spec) sample(tensor []float32, n int) []float32 {
	size := s.Spatial * s.Channels
	return tensor[n*size : (n+1)*size]
}

// forward normalises one sample.
func (s Spec) forward(r *rows, y, stats, x, weight, bias []float32) {
	width := s.Channels / s.Groups
	count := float64(s.Spatial * width)
	// Summing x (x - pivot), with a member of the group for the pivot, keeps a large mean from drowning the spread.
	for c := range s.Channels {
		r.center[c] = float64(x[c-c%width])
	}
	r.takeMoments(x, x)

	for g := range s.Groups {
		var sum, dot float64
		for c := g * width; c < (g+1)*width; c++ {
			sum += r.sum[c]
			dot += r.dot[c]
		}
		mean := sum / count
		variance := dot/count - mean*((sum-count*r.center[g*width])/count)
		invStd := 1 / math.Sqrt(max(variance, 0)+float64(s.Epsilon))
		stats[2*g], stats[2*g+1] = float32(mean), float32(invStd)
		for c := g * width; c < (g+1)*width; c++ {
			r.setAffine(c, mean, invStd*float64(weight[c]), float64(bias[c]))
		}
	}

	r.repeatAffine()
	for at := 0; at < len(y); at += r.len {
		simd.Normalize(y[at:min(at+r.len, len(y))], x[at:], &r.affine)
	}
}

// backward sets one sample's dx, and its shares, which are (2,Channels). With z = (x - mean) / std and means
// taken over a group, dx = (w dy - mean(w dy) - z mean(w dy z)) / std.
func (s Spec) backward(r *rows, dx, shares, dy, x, stats, weight []float32) {
	width := s.Channels / s.Groups
	count := float64(s.Spatial * width)
	for c := range s.Channels {
		r.center[c] = float64(stats[2*(c/width)])
	}
	r.takeMoments(dy, x)

	for g := range s.Groups {
		mean, invStd := float64(stats[2*g]), float64(stats[2*g+1])
		var level, slope float64
		for c := g * width; c < (g+1)*width; c++ {
			shares[c], shares[s.Channels+c] = float32(r.dot[c]*invStd), float32(r.sum[c])
			level += float64(weight[c]) * r.sum[c] / count
			slope += float64(weight[c]) * r.dot[c] * invStd / count
		}
		for c := g * width; c < (g+1)*width; c++ {
			r.gain[c] = float32(invStd) * weight[c]
			r.setAffine(c, mean, -slope*invStd*invStd, -level*invStd)
		}
	}

	r.repeatAffine()
	repeat(r.gain, s.Channels)
	for at := 0; at < len(dx); at += r.len {
		simd.NormalizeGrad(dx[at:min(at+r.len, len(dx))], dy[at:], r.gain, x[at:], &r.affine)
	}
}
