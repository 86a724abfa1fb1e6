package conv

import (
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

const (
	// blockTerms bounds the part of a weight panel that is in use at one time, at half of a first-level cache.
	blockTerms = 256
	// blockRows is the number of voxels that are finished before the next are begun. It is a whole number of tiles.
	blockRows = 192
)

// pack returns the task that rearranges the weights as (panel, tap, source channel, PanelWidth). The strides are
// those of the source and destination channels in w.
func (s *sweep) pack(packed, w []float32, srcStride, dstStride int) work.Task {
	const width = simd.PanelWidth
	channels, taps := s.window.src.channels, len(s.slots)
	return work.Task{
		Items:   simd.Panels(s.dst.channels) * channels,
		Cost:    taps * width / 2,
		Scratch: taps * width,
		Run: func(byTap []float32, lo, hi int) {
			for i := lo; i < hi; i++ {
				panel, c := i/channels, i%channels
				cols := min(width, s.dst.channels-panel*width)
				simd.PackTransposed(byTap, w[panel*width*dstStride+c*srcStride:], taps, cols, dstStride)
				for tap, slot := range s.slots {
					copy(packed[((panel*taps+slot)*channels+c)*width:][:width], byTap[tap*width:])
				}
			}
		},
	}
}

// A finish is what is done to the sums before they are stored, as in a simd.Product.
type finish struct {
	bias, activation []float32
	relu             bool
}

// correlate returns the task that sets dst from src and the packed weights.
func (s *sweep) correlate(dst, src, packed []float32, f finish) work.Task {
	return work.Task{
		Items:   s.units(),
		Cost:    s.slabNanos,
		Scratch: s.stageLen() + s.windowsLen(),
		Run: func(scratch []float32, lo, hi int) {
			stage, windows := scratch[:s.stageLen()], scratch[s.stageLen():]
			clear(windows)
			var p simd.Product
			var ahead readAhead
			for unit := lo; unit < hi; unit++ {
				at := s.slab(unit)
				slabDst := s.slabDst(dst, at)
				if s.planarDst {
					slabDst = stage[:len(slabDst)]
				}
				slabSrc := s.slabSrc(windows, src, at)
				ahead.aim(s, dst, src, f.activation, unit)
				for i := range s.phases {
					ph := &s.phases[i]
					voxels, srcStart, dstStart := s.share(ph, at)
					if voxels == 0 {
						continue
					}
					own := f
					if p.A = slabSrc[srcStart:]; f.activation != nil {
						own.activation = s.slabDst(f.activation, at)[dstStart:]
					}
					voxels, p.Repeat = s.repeated(voxels, ph.perPlane, at.samples, &ph.srcAt, &ph.dstAt)
					for row := 0; row < voxels; row += blockRows {
						end := min(row+blockRows, voxels)
						p.ARows, p.CRows = ph.srcAt.Slice(row, end), ph.dstAt.Slice(row, end)
						s.correlateRows(&p, slabDst[dstStart:], packed, &own, ph, &ahead)
					}
				}
				if s.planarDst {
					s.toPlanar(dst, slabDst, at)
				}
			}
		},
	}
}

// correlateRows runs a product, whose source and rows are set, over all the terms and channels of a phase.
func (s *sweep) correlateRows(p *simd.Product, dst, packed []float32, f *finish, ph *phase, ahead *readAhead) {
	terms, allTerms := ph.terms.Len(), len(s.slots)*s.window.src.channels
	block := evenBlock(terms, blockTerms)
	p.BStride = allTerms * simd.PanelWidth
	for first := 0; first < s.dst.channels; first += p.Cols {
		p.C, p.B, p.Cols = dst[first:], packed[first*allTerms:], min(simd.ProductCols(), s.dst.channels-first)
		// A phase that no tap reaches still takes one turn, to write its zeros.
		for k := 0; k < max(terms, 1); k += block {
			end := min(k+block, terms)
			p.Depth = ph.overTerms.Slice(k, end)
			p.Bias, p.Activation, p.Accumulate, p.ReLU = nil, nil, k > 0, f.relu && end == terms
			if f.bias != nil && k == 0 {
				p.Bias = f.bias[first:]
			}
			if f.activation != nil && end == terms {
				p.Activation = f.activation[first:]
			}
			p.Ahead = ahead.take(p.Work())
			p.Run()
		}
	}
}
