package conv

import (
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/work"
)

// blockTerms bounds the part of a weight panel that is in use at one time, at half of a first-level cache.
const blockTerms = 256

// pack returns the task that rearranges the weights as (panel, tap, source channel, PanelWidth). The strides are
// those of the source and destination channels in w.
func (s *sweep) pack(packed, w []float32, srcStride, dstStride int) work.Task {
	channels := s.window.src.channels
	tapLen := channels * simd.PanelWidth
	return work.Task{
		Items: simd.Panels(s.dst.channels) * len(s.taps),
		Cost:  tapLen,
		Run: func(_ []float32, lo, hi int) {
			for i := lo; i < hi; i++ {
				first, tap := i/len(s.taps)*simd.PanelWidth, s.taps[i%len(s.taps)]
				cols := min(simd.PanelWidth, s.dst.channels-first)
				block := packed[i*tapLen:][:tapLen]
				if cols < simd.PanelWidth {
					clear(block)
				}
				for c := range channels {
					row, from := block[c*simd.PanelWidth:][:cols], w[first*dstStride+c*srcStride+tap:]
					for j := range row {
						row[j] = from[j*dstStride]
					}
				}
			}
		},
	}
}

// correlate returns the task that sets dst from src and the packed weights. The bias may be nil.
func (s *sweep) correlate(dst, src, packed, bias []float32) work.Task {
	return work.Task{
		Items:   s.units(),
		Cost:    s.slabNanos(),
		Scratch: s.window.scratch(),
		Run: func(scratch []float32, lo, hi int) {
			clear(scratch)
			for unit := lo; unit < hi; unit++ {
				slabDst, slabSrc := s.load(scratch, dst, src, unit)
				for i := range s.phases {
					s.correlatePhase(slabDst, slabSrc, packed, bias, &s.phases[i], unit)
				}
			}
		},
	}
}

func (s *sweep) correlatePhase(dst, src, packed, bias []float32, ph *phase, unit int) {
	channels, terms := s.window.src.channels, ph.terms.Len()
	block := evenBlock(terms, blockTerms)
	p := simd.Product{A: src, ARows: s.voxels(ph, unit), CRows: ph.dstAt}
	for panel := range simd.Panels(s.dst.channels) {
		first := panel * simd.PanelWidth
		weights := packed[(panel*len(s.taps)+ph.firstTap)*channels*simd.PanelWidth:]
		p.C, p.Cols = dst[first:], min(simd.PanelWidth, s.dst.channels-first)
		// A phase that no tap reaches still takes one turn, to write its zeros.
		for k := 0; k < max(terms, 1); k += block {
			p.Depth, p.B = ph.terms.Slice(k, min(k+block, terms)), weights[k*simd.PanelWidth:]
			p.Bias, p.Accumulate = nil, k > 0
			if bias != nil && k == 0 {
				p.Bias = bias[first:]
			}
			p.Run()
		}
	}
}
