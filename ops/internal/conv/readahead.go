package conv

// A readAhead hands out the memory of the next slab, piece by piece, for the products of the current slab to
// prefetch. Waiting for memory then overlaps arithmetic, which a layer with few channels has little of.
type readAhead struct {
	// span is what remains of the stretch being handed out.
	span []float32
	// The source has stretches stretches left, each of srcLen values, srcStride apart. The destination follows, and
	// then its activation.
	src                          []float32
	stretches, srcLen, srcStride int
	dst, activation              []float32
	// values remain to be handed out, over so many rows times terms times panels.
	values, steps int
}

// aheadShare is the part of a slab's work over which the next is handed out. The rest is for pieces that stopped short, at
// the end of a stretch.
const aheadShare = 0.9

// aim turns to the slab after unit, which the same thread is likely to take even if it has not yet claimed it.
func (r *readAhead) aim(s *sweep, dst, src, activation []float32, unit int) {
	r.span, r.dst, r.activation, r.stretches = nil, nil, nil, 0
	if unit+1 >= s.units() {
		return
	}
	in, next := &s.window.src, s.slab(unit+1)
	r.src, r.dst = src[next.first*in.len():], s.slabDst(dst, next)
	if activation != nil {
		r.activation = s.slabDst(activation, next)
	}
	r.stretches, r.srcLen = 1, next.samples*in.len()
	if s.slabs > 1 {
		first, last := s.window.planes(next.part)
		r.src, r.srcLen = r.src[in.at(first, 0, 0, 0):], in.at(last-first, 0, 0, 0)
		if in.planar {
			r.stretches, r.srcStride = in.channels, in.at(0, 0, 0, 1)
		}
	}
	r.values, r.steps = r.stretches*r.srcLen+len(r.dst)+len(r.activation), int(aheadShare*float64(s.slabSteps))
}

// take returns the share of a product with the given number of rows times terms times panels.
func (r *readAhead) take(steps int) []float32 {
	switch {
	case len(r.span) > 0:
	case r.stretches > 0:
		r.span = r.src[:r.srcLen]
		if r.stretches--; r.stretches > 0 {
			r.src = r.src[r.srcStride:]
		}
	default:
		r.span, r.dst, r.activation = r.dst, r.activation, nil
	}
	piece := r.span[:min(r.values*steps/max(r.steps, steps, 1), len(r.span))]
	r.span, r.values, r.steps = r.span[len(piece):], r.values-len(piece), r.steps-steps
	return piece
}
