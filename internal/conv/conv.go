// Package conv computes three-dimensional cross-correlations and their gradients.
package conv

import "github.com/clew/clew/internal/work"

// A Spec describes a convolution. Activations are (N,D,H,W,C) and weights (Out,In,kd,kh,kw).
type Spec struct {
	N, In, Out int
	// Size is the input's depth, height and width.
	Size, Kernel, Stride, Pad [3]int
	// PlanarInput says that x is (N,C,D,H,W). It does not apply to dx.
	PlanarInput bool
}

// OutSize returns the output's depth, height and width.
func (s Spec) OutSize() (size [3]int) {
	for a := range size {
		size[a] = (s.Size[a]+2*s.Pad[a]-s.Kernel[a])/s.Stride[a] + 1
	}
	return size
}

// ForwardWorkspace returns the number of float32 values that Forward needs.
func (s Spec) ForwardWorkspace() int { return 0 }

// InputGradWorkspace returns the number of float32 values that InputGrad needs.
func (s Spec) InputGradWorkspace() int { return 0 }

// WeightGradWorkspace returns the number of float32 values that WeightGrad needs.
func (s Spec) WeightGradWorkspace() int { return 0 }

// Forward returns the tasks that set y. The bias may be nil.
func (s Spec) Forward(y, x, w, bias, workspace []float32) []work.Task {
	return serial(func() {
		clear(y)
		if bias != nil {
			for i := range y {
				y[i] = bias[i%s.Out]
			}
		}
		s.terms(s.PlanarInput, func(yi, xi, wi int) { y[yi] += x[xi] * w[wi] })
	})
}

// InputGrad returns the tasks that set dx.
func (s Spec) InputGrad(dx, dy, w, workspace []float32) []work.Task {
	return serial(func() {
		clear(dx)
		s.terms(false, func(yi, xi, wi int) { dx[xi] += dy[yi] * w[wi] })
	})
}

// WeightGrad returns the tasks that set dw, and dbias unless it is nil.
func (s Spec) WeightGrad(dw, dbias, x, dy, workspace []float32) []work.Task {
	return serial(func() {
		clear(dw)
		s.terms(s.PlanarInput, func(yi, xi, wi int) { dw[wi] += dy[yi] * x[xi] })
		if dbias != nil {
			clear(dbias)
			for i, v := range dy {
				dbias[i%s.Out] += v
			}
		}
	})
}

func serial(run func()) []work.Task {
	return []work.Task{{Items: 1, Run: func([]float32, int, int) { run() }}}
}

// terms visits the indices of every product in the convolution.
func (s Spec) terms(planar bool, visit func(yi, xi, wi int)) {
	o, k := s.OutSize(), s.Kernel
	outs, taps, ins := o[0]*o[1]*o[2], k[0]*k[1]*k[2], s.Size[0]*s.Size[1]*s.Size[2]
	for n := range s.N {
		for p := range outs {
			for t := range taps {
				d := p/(o[1]*o[2])*s.Stride[0] + t/(k[1]*k[2]) - s.Pad[0]
				h := p/o[2]%o[1]*s.Stride[1] + t/k[2]%k[1] - s.Pad[1]
				w := p%o[2]*s.Stride[2] + t%k[2] - s.Pad[2]
				if min(d, h, w) < 0 || d >= s.Size[0] || h >= s.Size[1] || w >= s.Size[2] {
					continue
				}
				at := (d*s.Size[1]+h)*s.Size[2] + w
				for c := range s.In {
					xi := (n*ins+at)*s.In + c
					if planar {
						xi = (n*s.In+c)*ins + at
					}
					for f := range s.Out {
						visit((n*outs+p)*s.Out+f, xi, (f*s.In+c)*taps+t)
					}
				}
			}
		}
	}
}
