package conv

import "github.com/clew/clew/internal/simd"

// A slab is a unit of work: one part of a sample, or the whole of several.
type slab struct{ first, samples, part int }

// units returns the number of slabs in all samples.
func (s *sweep) units() int { return ceilDiv(s.samples, s.slabSamples) * s.slabs }

func (s *sweep) slab(unit int) slab {
	first := unit / s.slabs * s.slabSamples
	return slab{first, min(s.slabSamples, s.samples-first), unit % s.slabs}
}

// windowsLen returns the scratch that slabSrc needs.
func (s *sweep) windowsLen() int { return s.slabSamples * s.window.scratch() }

// slabSrc returns a slab's windows, from the first one's corner on.
func (s *sweep) slabSrc(scratch, src []float32, at slab) (windows []float32) {
	for n := at.samples - 1; n >= 0; n-- {
		windows = s.window.load(scratch[n*s.window.scratch():], src[(at.first+n)*s.window.src.len():], at.part)
	}
	return windows
}

// slabDst returns a slab's planes of an array that is laid out as s.dst.
func (s *sweep) slabDst(dst []float32, at slab) []float32 {
	size := s.dst.len()
	start := at.first*size + at.part*s.dstStep
	return dst[start:min(start+at.samples*s.dstStep, (at.first+at.samples)*size)]
}

// stageLen returns the scratch in which a slab of a planar destination has its channels last.
func (s *sweep) stageLen() int {
	if s.planarDst {
		return ceilDiv(s.slabSamples*s.dstStep, simd.PanelWidth) * simd.PanelWidth
	}
	return 0
}

// planarPart returns a planar array from where a slab's sample n starts, and the sample's part of the stage.
func (s *sweep) planarPart(planar, stage []float32, at slab, n int) (from, staged []float32) {
	each := len(stage) / at.samples
	return planar[(at.first+n)*s.dst.len()+at.part*s.dstStep/s.dst.channels:], stage[n*each:][:each]
}

func (s *sweep) toPlanar(dst, stage []float32, at slab) {
	for n := range at.samples {
		to, staged := s.planarPart(dst, stage, at, n)
		simd.Transpose(to, staged, len(staged)/s.dst.channels, s.dst.channels, volume(s.dst.size), s.dst.channels)
	}
}

func (s *sweep) fromPlanar(stage, dst []float32, at slab) {
	for n := range at.samples {
		from, staged := s.planarPart(dst, stage, at, n)
		simd.Transpose(staged, from, s.dst.channels, len(staged)/s.dst.channels, s.dst.channels, volume(s.dst.size))
	}
}
