package conv

import "github.com/clew/clew/internal/simd"

// A phase is a lattice of destination voxels that the same taps reach.
type phase struct {
	// In a whole sample it has planes positions in depth from firstPlane on, each of perPlane voxels.
	firstPlane, planes, perPlane int
	// Position q in depth reads from source plane q*srcStep + srcOffset on, and is q*dstStep planes into the destination.
	srcStep, srcOffset, dstStep int
	// srcAt and dstAt place its voxels in a slab's window and destination, as if they began in the first plane.
	srcAt, dstAt simd.Offsets
	// terms holds the offset of each tap and source channel, the channel varying fastest, and termAt its row in a
	// panel of weights.
	terms, termAt simd.Offsets
	termsPerPlane int
	// Correlation sums over the terms, and the weight gradient over the voxels.
	overTerms, overVoxels simd.Steps
}

func (s *sweep) addPhase(axes [3]axis, d, h, w axisPhase) {
	view, corner := s.window.view, s.window.corner(0)
	var least [3]int
	var srcAt, dstAt, terms, termAt []int
	eachTap(axes, d, h, w, func(index int, offset [3]int) {
		if terms == nil {
			least = offset
		}
		for c := range view.channels {
			terms = append(terms, view.at(offset[0]-least[0], offset[1]-least[1], offset[2]-least[2], c))
			termAt = append(termAt, (s.slots[index]*view.channels+c)*simd.PanelWidth)
		}
	})
	for n := range s.slabSamples {
		for i := range min(s.slabPlanes, d.count) {
			for j := h.from; j < h.from+h.count; j++ {
				for k := w.from; k < w.from+w.count; k++ {
					src := view.at(i*axes[0].srcStep, j*axes[1].srcStep+least[1]-corner[1], k*axes[2].srcStep+least[2]-corner[2], 0)
					dst := s.dst.at(d.first+i*axes[0].dstStep, h.first+j*axes[1].dstStep, w.first+k*axes[2].dstStep, 0)
					srcAt, dstAt = append(srcAt, n*view.len()+src), append(dstAt, n*s.dst.len()+dst)
				}
			}
		}
	}
	p := phase{
		firstPlane: d.from, planes: d.count, perPlane: h.count * w.count,
		srcStep: axes[0].srcStep, srcOffset: least[0], dstStep: axes[0].dstStep,
		srcAt: simd.NewOffsets(srcAt), dstAt: simd.NewOffsets(dstAt), terms: simd.NewOffsets(terms), termAt: simd.NewOffsets(termAt),
		termsPerPlane: len(h.taps) * len(w.taps) * view.channels,
	}
	p.overTerms, p.overVoxels = simd.NewSteps(p.terms, p.termAt), simd.NewSteps(p.srcAt, p.dstAt)
	s.phases = append(s.phases, p)

	rows := ceilDiv(s.slabSamples*p.planes*p.perPlane, s.slabs)
	s.slabSteps += rows * len(terms) * simd.Panels(s.dst.channels)
	s.slabNanos += simd.ProductNanos(rows, len(terms), s.dst.channels)
}

// share returns how many voxels of a phase lie in a slab, and where its tables start in that slab's windows and destination.
func (s *sweep) share(p *phase, at slab) (voxels, src, dst int) {
	start := at.part * s.slabPlanes
	lo, hi := max(p.firstPlane, start), min(p.firstPlane+p.planes, start+s.slabPlanes)
	// With no terms, the plane need not exist.
	if p.terms.Len() > 0 {
		src = s.window.view.at(lo*p.srcStep+p.srcOffset-s.window.corner(at.part)[0], 0, 0, 0)
	}
	return at.samples * max(hi-lo, 0) * p.perPlane, src, s.dst.at((lo-start)*p.dstStep, 0, 0, 0)
}

// repeated returns the first rows of a product's tables, and the repeats of them that make up all. The tables list the
// same whole planes of each sample. Only a destination of one panel gains from repeats.
func (s *sweep) repeated(all, perPlane, samples int, a, c *simd.Offsets) (rows int, r simd.Repeat) {
	if s.dst.channels > simd.PanelWidth || all == 0 {
		return all, r
	}
	sets := samples
	if samples == 1 {
		sets = all / perPlane
	}
	switch {
	case sets == 1:
		return all, r
	case sets%3 == 0:
		sets = 3
	case sets%2 == 0:
		sets = 2
	}
	rows = all / sets
	return rows, simd.Repeat{Extra: sets - 1, A: a.At(rows) - a.At(0), C: c.At(rows) - c.At(0)}
}
