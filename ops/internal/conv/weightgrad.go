package conv

import (
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

const (
	// blockVoxels is the number of output voxels summed at one time. Their panel of dy, and the lines of x that a
	// tile reads, share the first cache.
	blockVoxels = 128
	// partVoxels is the fewest output voxels worth a partial gradient of their own, which must be cleared and added.
	partVoxels = 512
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
	// termAt places each term in a panel of a part.
	termAt simd.Offsets
	// zeros is a table that reads one value over and over.
	zeros simd.Offsets
}

func newWeightGrad(s *sweep) *weightGrad {
	terms := s.phases[0].terms.Len()
	g := &weightGrad{
		sweep:  s,
		parts:  max(min(s.units(), s.samples*volume(s.dst.size)/partVoxels, maxParts), 1),
		terms:  terms,
		termAt: simd.Strided(terms, simd.PanelWidth),
		zeros:  simd.Strided(blockVoxels, 0),
	}
	for g.parts >= 2*fewParts && g.parts*g.partLen() > partsValues {
		g.parts /= 2
	}
	return g
}

func (g *weightGrad) panelLen() int { return (g.terms + 1) * simd.PanelWidth }

func (g *weightGrad) partLen() int { return simd.Panels(g.dst.channels) * g.panelLen() }

func (g *weightGrad) firstUnit(part int) int { return part * g.units() / g.parts }

// accumulate returns the task that sets the parts.
func (g *weightGrad) accumulate(parts, x, dy []float32, withBias bool) work.Task {
	dyLen := blockVoxels * simd.Panels(g.dst.channels) * simd.PanelWidth
	return work.Task{
		Items:   g.parts,
		Cost:    g.slabNanos() * g.units() / g.parts,
		Scratch: dyLen + g.stageLen() + g.windowsLen(),
		Run: func(scratch []float32, lo, hi int) {
			sum := g.newSummer(scratch[:dyLen], withBias)
			stage, padded := scratch[dyLen:][:g.stageLen()], scratch[dyLen+g.stageLen():]
			clear(padded)
			for i := lo; i < hi; i++ {
				part := parts[i*g.partLen():][:g.partLen()]
				clear(part)
				for unit := g.firstUnit(i); unit < g.firstUnit(i+1); unit++ {
					at := g.slab(unit)
					slabDy := g.slabDst(dy, at)
					if g.planarDst {
						slabDy = stage[:len(slabDy)]
						g.fromPlanar(slabDy, dy, at)
					}
					sum.ahead.aim(g.sweep, dy, x, nil, unit, g.firstUnit(hi))
					sum.addSlab(part, g.slabSrc(padded, x, at), slabDy)
				}
			}
		},
	}
}

// A summer is one thread's means of adding slabs to parts. Its products are set up once, since a slab may be tiny.
type summer struct {
	*weightGrad
	weights, bias simd.Product
	withBias      bool
	packed        []float32
	ahead         readAhead
}

// one is the input whose weight is the bias.
var one = []float32{1}

func (g *weightGrad) newSummer(packed []float32, withBias bool) summer {
	s := summer{weightGrad: g, withBias: withBias, packed: packed}
	gap := g.panelLen() - simd.PanelWidth
	s.weights = simd.Product{ARows: g.phases[0].terms, CRows: g.termAt, CGap: gap, Accumulate: true}
	s.bias = simd.Product{A: one, ARows: g.zeros.Slice(0, 1), CRows: g.zeros, CGap: gap, Accumulate: true}
	return s
}

func (s *summer) addSlab(part, x, dy []float32) {
	channels := s.dst.channels
	voxels := len(dy) / channels
	block := evenBlock(voxels, blockVoxels)
	weights, bias := &s.weights, &s.bias
	for lo := 0; lo < voxels; lo += block {
		n := min(block, voxels-lo)
		// Rows of exactly one panel's width are a panel already.
		panels := dy[lo*channels:]
		if channels != simd.PanelWidth {
			simd.Pack(s.packed, panels, n, channels, channels)
			panels = s.packed
		}
		weights.A, weights.Depth, bias.Depth = x, s.phases[0].srcAt.Slice(lo, lo+n), s.zeros.Slice(0, n)
		weights.BStride, bias.BStride = n*simd.PanelWidth, n*simd.PanelWidth
		for panel, atOnce := 0, 0; panel < simd.Panels(channels); panel += atOnce {
			atOnce = simd.Panels(min(simd.ProductCols(), channels-panel*simd.PanelWidth))
			weights.Cols, bias.Cols = atOnce*simd.PanelWidth, atOnce*simd.PanelWidth
			weights.C, weights.B = part[panel*s.panelLen():], panels[panel*n*simd.PanelWidth:]
			weights.Ahead = s.ahead.take(n * s.terms * atOnce)
			weights.Run()
			if s.withBias {
				bias.C, bias.B = weights.C[s.terms*simd.PanelWidth:], weights.B
				bias.Run()
			}
		}
	}
}

// reduce returns the task that adds up the parts, in order, into dw and dbias. An item is a panel, so that no two
// threads write the same lines of dw.
func (g *weightGrad) reduce(dw, dbias, parts []float32) work.Task {
	in, taps := g.window.src.channels, len(g.taps)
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
