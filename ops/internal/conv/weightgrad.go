package conv

import (
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

const (
	// blockVoxels is the number of output voxels summed at one time. Their panel of dy, and the lines of x that a
	// tile reads, share the first cache. It is a power of two.
	blockVoxels = 64
	// partVoxels is the fewest output voxels worth a partial gradient of their own, which must be cleared and added. Past
	// manyParts, which keep most machines busy, it takes ampleVoxels.
	partVoxels, ampleVoxels, manyParts = 512, 2048, 16
	// maxParts is the most threads that can share the work. Large weights get fewer parts, down to fewParts, so
	// that the workspace stays within partsValues, which is 8 MB.
	maxParts    = 64
	fewParts    = 8
	partsValues = 2 << 20
)

// A weightGrad sums over the slabs of a forward sweep in parts whose number depends on the shapes alone, which is
// what makes the result independent of the threads.
//
// A part is (panel, term, PanelWidth), with one more term in each panel for the bias.
type weightGrad struct {
	*sweep
	parts, terms int
}

func newWeightGrad(s *sweep) *weightGrad {
	voxels := s.samples * volume(s.dst.size)
	g := &weightGrad{
		sweep: s,
		parts: max(min(s.units(), voxels/partVoxels, max(voxels/ampleVoxels, manyParts), maxParts), 1),
		terms: len(s.slots) * s.window.src.channels,
	}
	for g.parts >= 2*fewParts && g.parts*g.partLen() > partsValues {
		g.parts /= 2
	}
	return g
}

func (g *weightGrad) panelLen() int { return (g.terms + 1) * simd.PanelWidth }

func (g *weightGrad) partLen() int { return simd.Panels(g.dst.channels) * g.panelLen() }

// panelOf returns a part from the panel that holds a channel on.
func (g *weightGrad) panelOf(part []float32, channel int) []float32 {
	return part[channel/simd.PanelWidth*g.panelLen():]
}

func (g *weightGrad) firstUnit(part int) int { return part * g.units() / g.parts }

// accumulate returns the task that sets the parts.
func (g *weightGrad) accumulate(parts, x, dy []float32, withBias bool) work.Task {
	channels := g.dst.channels
	// dy is read where it lies, unless it is planar, or its last panel would run past its end.
	stageLen, biasLen := 0, blockVoxels*channels
	if g.planarDst || channels%simd.PanelWidth != 0 {
		stageLen = (simd.Panels(g.slabSamples*g.dstStep) + 1) * simd.PanelWidth
	}
	return work.Task{
		Items:   g.parts,
		Cost:    g.slabNanos * g.units() / g.parts,
		Scratch: biasLen + stageLen + g.windowsLen(),
		Run: func(scratch []float32, lo, hi int) {
			biases, stage, padded := scratch[:biasLen], scratch[biasLen:][:stageLen], scratch[biasLen+stageLen:]
			clear(scratch[biasLen:])
			var ahead readAhead
			for i := lo; i < hi; i++ {
				part := parts[i*g.partLen():][:g.partLen()]
				clear(part)
				clear(biases)
				for unit := g.firstUnit(i); unit < g.firstUnit(i+1); unit++ {
					at := g.slab(unit)
					panels := g.slabDst(dy, at)
					values := len(panels)
					switch {
					case g.planarDst:
						g.fromPlanar(stage[:values], dy, at)
						panels = stage
					case stageLen > 0:
						copy(stage, panels)
						panels = stage
					}
					ahead.aim(g.sweep, dy, x, nil, unit)
					g.addSlab(part, g.slabSrc(padded, x, at), panels, at, &ahead)
					for from := 0; withBias && from < values; from += biasLen {
						simd.Add(biases[:min(biasLen, values-from)], biases, panels[from:])
					}
				}
				g.storeBias(part, biases)
			}
		},
	}
}

func (g *weightGrad) addSlab(part, x, dy []float32, at slab, ahead *readAhead) {
	p := simd.Product{BStride: simd.PanelWidth, CGap: g.panelLen() - simd.PanelWidth, Accumulate: true}
	cols := simd.Panels(g.dst.channels) * simd.PanelWidth
	for i := range g.phases {
		ph := &g.phases[i]
		voxels, xStart, dyStart := g.share(ph, at)
		var terms int
		terms, p.Repeat = g.repeated(ph.terms.Len(), ph.termsPerPlane, 1, &ph.terms, &ph.termAt)
		p.ARows, p.CRows = ph.terms.Slice(0, terms), ph.termAt
		for lo, block := 0, evenBlock(voxels, blockVoxels); lo < voxels; lo += block {
			p.A, p.Depth = x[xStart:], ph.overVoxels.Slice(lo, min(lo+block, voxels))
			for first := 0; first < cols; first += p.Cols {
				p.C, p.B, p.Cols = g.panelOf(part, first), dy[dyStart+first:], min(simd.ProductCols(), cols-first)
				p.Ahead = ahead.take(p.Work())
				p.Run()
			}
		}
	}
}

// storeBias sums blockVoxels rows of channels, which it overwrites, into the last term of a part.
func (g *weightGrad) storeBias(part, rows []float32) {
	channels := g.dst.channels
	for half := len(rows) / 2; half >= channels; half /= 2 {
		simd.Add(rows[:half], rows, rows[half:])
	}
	for first := 0; first < channels; first += simd.PanelWidth {
		copy(g.panelOf(part, first)[g.terms*simd.PanelWidth:], rows[first:min(first+simd.PanelWidth, channels)])
	}
}

// reduce returns the task that adds up the parts, in order, into dw and dbias. An item is a panel, so that no two
// threads write the same lines of dw.
func (g *weightGrad) reduce(dw, dbias, parts []float32) work.Task {
	in, taps := g.window.src.channels, len(g.slots)
	return work.Task{
		Items: simd.Panels(g.dst.channels),
		Cost:  g.panelLen() * (g.parts + 4) / 4,
		Run: func(_ []float32, lo, hi int) {
			for panel := lo; panel < hi; panel++ {
				total := parts[panel*g.panelLen():][:g.panelLen()]
				for i := 1; i < g.parts; i++ {
					simd.Add(total, total, parts[i*g.partLen()+panel*g.panelLen():])
				}
				first := panel * simd.PanelWidth
				cols := min(simd.PanelWidth, g.dst.channels-first)
				for c := range in {
					filters, sums := dw[first*g.terms+c*taps:], total[c*simd.PanelWidth:]
					simd.Transpose(filters, sums, taps, cols, g.terms, in*simd.PanelWidth)
				}
				if dbias != nil {
					copy(dbias[first:first+cols], total[g.terms*simd.PanelWidth:])
				}
			}
		},
	}
}
