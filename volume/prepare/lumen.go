package prepare

import (
	"iter"
	"math"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// inVoxel is the greatest offset of an end, so that rounding cannot put it in the next voxel.
const inVoxel = 0.499

// A lumen is a tube on a case's grid: one piece, which holds both ends.
type lumen struct {
	*mask.Mask
	start, end volume.Voxel
	offsets    [2]volume.Point // as volume.Case.EndOffsets
	cover      cover
}

// bounds returns the least and greatest voxels of g that the tube's box can touch.
func (t *tube) bounds(g grid) (lo, hi volume.Voxel) {
	lo = volume.Voxel(g.shape)
	for _, corner := range corners(t.affine, t.Origin, t.Shape) {
		for axis, i := range g.nearest(corner) {
			lo[axis], hi[axis] = min(lo[axis], i), max(hi[axis], i)
		}
	}
	return lo, hi
}

// onto resamples the tube. Where it is too thin to fill half a voxel, its axis is drawn in to keep it whole.
func (t *tube) onto(g grid) *lumen {
	m, cover := t.covered(g)
	start, end := g.nearest(t.axis[0]), g.nearest(t.axis[len(t.axis)-1])
	from := start
	for _, w := range t.axis {
		from = join(m, from, g.nearest(w))
	}

	// Side branches can break off too: lead each back along the way it had.
	labels, sizes := m.Pieces()
	main, joined := labels[m.Index(start)], make([]bool, len(sizes)+1)
	toTube := between(g.affine, t.affine)
	for i, label := range labels {
		if label == 0 || label == main || joined[label] {
			continue
		}
		from := m.Voxel(i)
		source := toTube(from).Voxel()
		if !t.Has(source) {
			continue
		}
		joined[label] = true
		for at := range t.routes.From(t.Index(source)) {
			if from = join(m, from, g.nearest(t.world(at))); labels[m.Index(from)] == main {
				break
			}
		}
	}
	labels, _ = m.Pieces()
	l := &lumen{Mask: m.Piece(labels, labels[m.Index(start)]), start: start, end: end, cover: cover}
	for i, w := range []volume.World{t.axis[0], t.axis[len(t.axis)-1]} {
		for axis, x := range g.affine.ToVoxel(w) {
			l.offsets[i][axis] = min(max(x-float64(g.nearest(w)[axis]), -inVoxel), inVoxel)
		}
	}
	return l
}

// covered returns the voxels of g that are at least half inside the tube, and how much of each is.
func (t *tube) covered(g grid) (*mask.Mask, cover) {
	share := memory.Large[float32](len(t.Inside))
	for i, set := range t.Inside {
		if set {
			share[i] = 1
		}
	}
	// This blur widens a source voxel's box to a target voxel's, in variance.
	var sigma [3]float64
	for axis, sourceMM := range t.affine.SpacingMM() {
		ratio := g.affine.SpacingMM()[0] / sourceMM
		sigma[axis] = math.Sqrt(max(ratio*ratio-1, 0) / 12)
	}
	share = filter.Smooth(share, t.Shape, sigma)

	lo, hi := t.bounds(g)
	m, toTube := mask.New(lo, hi), between(g.affine, t.affine)
	c := cover{m, make([]uint8, len(m.Inside))}
	parallel.Ranges(hi[0]-lo[0]+1, func(first, last int) {
		for z := lo[0] + first; z < lo[0]+last; z++ {
			for y := lo[1]; y <= hi[1]; y++ {
				for x := lo[2]; x <= hi[2]; x++ {
					v := volume.Voxel{z, y, x}
					// A voxel centred on the boundary is half inside but for rounding, which must not decide.
					inside := filter.Interpolate(share, t.Shape, t.inBox(toTube(v)))
					m.Inside[m.Index(v)], c.shares[m.Index(v)] = inside > 0.499, uint8(wholeShare*inside+0.5)
				}
			}
		}
	})
	return m, c
}

// join sets the chain of voxels between two, and returns the second.
func join(m *mask.Mask, from, to volume.Voxel) volume.Voxel {
	for v := range chain(m, from, to) {
		m.Inside[m.Index(v)] = true
	}
	return to
}

// chain yields voxels from one to another, each sharing a face with the next.
func chain(m *mask.Mask, from, to volume.Voxel) iter.Seq[volume.Voxel] {
	return func(yield func(volume.Voxel) bool) {
		for at := from; yield(at) && at != to; {
			// Of the steps toward the target, take one that is already set, or else the one along the longest way.
			var next volume.Voxel
			best := 0
			for axis := range at {
				left := to[axis] - at[axis]
				step, worth := at, max(left, -left)
				step[axis] += min(max(left, -1), 1)
				if worth > 0 && m.Has(step) {
					worth += maxCaseVoxels
				}
				if worth > best {
					next, best = step, worth
				}
			}
			at = next
		}
	}
}
