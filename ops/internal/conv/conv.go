package conv

import (
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

// A Spec describes a convolution. Channels, sizes, kernel and stride are positive, padding is not negative, and
// the kernel fits the padded input.
type Spec struct {
	N, In, Out int
	// Size is the input's depth, height and width.
	Size, Kernel, Stride, Pad [3]int
	// PlanarInput says that x is (N,C,D,H,W). It does not apply to dx.
	PlanarInput bool
	// PlanarOutput says that y, and the dy of WeightGrad, are (N,C,D,H,W).
	PlanarOutput bool
	// ReLU makes Forward apply that function to y.
	ReLU bool
}

// OutSize returns the output's depth, height and width.
func (s Spec) OutSize() (size [3]int) {
	for a := range size {
		size[a] = (s.Size[a]+2*s.Pad[a]-s.Kernel[a])/s.Stride[a] + 1
	}
	return size
}

// ForwardWorkspace returns the number of float32 values that Forward needs.
func (s Spec) ForwardWorkspace() int { return packedLen(s.taps(), s.In, s.Out) }

// Forward returns the tasks that set y. The bias is nil or Out long.
func (s Spec) Forward(y, x, w, bias, workspace []float32) []work.Task {
	sw := s.forwardSweep()
	return []work.Task{sw.pack(workspace, w, s.taps(), s.In*s.taps()), sw.correlate(y, x, workspace, finish{bias: bias, relu: s.ReLU})}
}

// InputGradWorkspace returns the number of float32 values that InputGrad needs.
func (s Spec) InputGradWorkspace() int { return packedLen(s.taps(), s.Out, s.In) }

// InputGrad returns the tasks that set dx, the gradient of x, from dy, the gradient of y. If x is a ReLU's
// output it may be given, with channels last, and dx is then the gradient of that ReLU's input.
func (s Spec) InputGrad(dx, dy, w, x, workspace []float32) []work.Task {
	sw := s.backwardSweep()
	return []work.Task{sw.pack(workspace, w, s.In*s.taps(), s.taps()), sw.correlate(dx, dy, workspace, finish{activation: x})}
}

// WeightGradWorkspace returns the number of float32 values that WeightGrad needs.
func (s Spec) WeightGradWorkspace() int {
	g := newWeightGrad(s.forwardSweep())
	return g.parts * g.partLen()
}

// WeightGrad returns the tasks that set dw, and dbias unless it is nil.
func (s Spec) WeightGrad(dw, dbias, x, dy, workspace []float32) []work.Task {
	g := newWeightGrad(s.forwardSweep())
	return []work.Task{g.accumulate(workspace, x, dy, dbias != nil), g.reduce(dw, dbias, workspace)}
}

func (s Spec) taps() int { return volume(s.Kernel) }

// forwardSweep leads from x to y: output q meets input q*stride + t - pad through tap t.
func (s Spec) forwardSweep() *sweep {
	var axes [3]axis
	for a, count := range s.OutSize() {
		run := axisPhase{count: count}
		for t := range s.Kernel[a] {
			run.taps = append(run.taps, axisTap{index: t, offset: t - s.Pad[a]})
		}
		axes[a] = axis{kernel: s.Kernel[a], srcStep: s.Stride[a], dstStep: 1, phases: []axisPhase{run}}
	}
	return newSweep(s.N, layout{s.Size, s.In, s.PlanarInput}, layout{s.OutSize(), s.Out, s.PlanarOutput}, axes)
}

// backwardSweep leads from dy to dx: input first + q*stride meets output q + (first + pad - t)/stride through the
// taps t for which that is a whole number. No product is thus spent on the gaps that a stride leaves.
func (s Spec) backwardSweep() *sweep {
	var axes [3]axis
	for a, stride := range s.Stride {
		axes[a] = axis{kernel: s.Kernel[a], srcStep: 1, dstStep: stride}
		for first := range min(stride, s.Size[a]) {
			run := axisPhase{first: first, count: ceilDiv(s.Size[a]-first, stride)}
			for t := s.Kernel[a] - 1; t >= 0; t-- {
				if shift := first + s.Pad[a] - t; shift%stride == 0 {
					run.taps = append(run.taps, axisTap{index: t, offset: shift / stride})
				}
			}
			axes[a].phases = append(axes[a].phases, run)
		}
	}
	return newSweep(s.N, layout{s.OutSize(), s.Out, false}, layout{s.Size, s.In, false}, axes)
}

func packedLen(taps, srcChannels, dstChannels int) int {
	return simd.Panels(dstChannels) * taps * srcChannels * simd.PanelWidth
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// evenBlock returns the size of the fewest, nearly equal blocks of at most limit that cover n. It is at least 1.
func evenBlock(n, limit int) int {
	n = max(n, 1)
	return ceilDiv(n, ceilDiv(n, limit))
}
