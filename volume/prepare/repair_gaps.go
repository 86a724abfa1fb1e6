package prepare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
)

const (
	// A gap is short if it is within shortGapVox voxels, or within both shortGapRadii and shortGapMM.
	shortGapVox, shortGapRadii, shortGapMM = 4, 4, 20
	// Only the largest pieces are bridged, and no crumb. A noisy mask has thousands.
	mostBridgedPieces, leastBridgedVoxels = 32, 4
	// mostAside is the share of the mask near a tip that may lie to its sides. A tube that is met side on has more.
	mostAside = 0.3
)

// A facing is where two pieces come nearest to each other.
type facing struct {
	pieces [2]int32
	at     [2]r3.Vec
}

func (f facing) lengthMM() float64 { return curve.Distance(f.at[0], f.at[1]) }

// bridgeGaps joins pieces whose tips face each other, the nearest first.
func (m *mender) bridgeGaps() {
	labels, sizes := m.pieces()
	facings := m.facings(labels, sizes)
	if len(facings) == 0 {
		return
	}
	depthMM := m.Depth(m.affine.SpacingMM())
	joinInTurn(facings, func(f facing) bool {
		g, ok := m.span(f, labels, depthMM)
		return ok && m.bridgeIfShown(g)
	})
}

// guessGaps draws a thread wherever two large or needed pieces are a short gap apart, whatever the image shows.
func (m *mender) guessGaps(needed func(piece int32) bool) {
	const leastShare = 0.01
	labels, sizes := m.pieces()
	sizes, least := slices.Clone(sizes), int(leastShare*float64(m.Count()))
	for i, size := range sizes {
		if size < least && !needed(int32(i+1)) {
			sizes[i] = 0
		}
	}
	joinInTurn(m.facings(labels, sizes), func(f facing) bool {
		m.add(volume.Guessed, m.thread(f.at[0], f.at[1]), f.lengthMM())
		return true
	})
}

// joinInTurn calls join for each facing whose pieces it has not yet joined, by way of others or not.
func joinInTurn(facings []facing, join func(facing) bool) {
	joinedTo := map[int32]int32{}
	root := func(piece int32) int32 {
		for joinedTo[piece] != 0 {
			piece = joinedTo[piece]
		}
		return piece
	}
	for _, f := range facings {
		if a, b := root(f.pieces[0]), root(f.pieces[1]); a != b && join(f) {
			joinedTo[a] = b
		}
	}
}

// thread returns voxels that lead from one point to another by their faces.
func (m *mender) thread(from, to r3.Vec) (voxels []int) {
	for v := range chain(m.Mask, m.affine.ToVoxel(curve.World(from)).Voxel(), m.affine.ToVoxel(curve.World(to)).Voxel()) {
		voxels = append(voxels, m.Index(v))
	}
	return voxels
}

// facings returns one for each two pieces that are near enough to bridge, the nearest first.
func (m *mender) facings(labels []int32, sizes []int) (all []facing) {
	var bySize []int32
	for i, size := range sizes {
		if size >= leastBridgedVoxels {
			bySize = append(bySize, int32(i+1))
		}
	}
	slices.SortStableFunc(bySize, func(a, b int32) int { return sizes[b-1] - sizes[a-1] })
	bySize = bySize[:min(len(bySize), mostBridgedPieces)]
	reachMM := max(shortGapMM, shortGapVox*m.voxelMM()) + m.voxelMM()
	for rank := 1; rank < len(bySize); rank++ {
		// Looking from the smaller piece keeps the box small.
		piece := structure{m.Piece(labels, bySize[rank]), m.affine}
		lo, hi := m.boxAround(piece.Origin, piece.Voxel(len(piece.Inside)-1), reachMM)
		box := mask.New(lo, hi)
		for i := range box.Inside {
			box.Inside[i] = !piece.Has(box.Voxel(i))
		}
		awayMM := mask.DistanceTransform(box.Inside, box.Shape, m.affine.SpacingMM())
		near := map[int32][]int{} // the voxels in the box of each larger piece
		for i, away := range awayMM {
			if float64(away) > reachMM {
				continue
			}
			if at := m.Index(box.Voxel(i)); at >= 0 && labels[at] != 0 && slices.Contains(bySize[:rank], labels[at]) {
				near[labels[at]] = append(near[labels[at]], i)
			}
		}
		for _, other := range slices.Sorted(maps.Keys(near)) {
			// A flat cut has many nearest voxels, and the middle one stands for them.
			voxels := near[other]
			least := awayMM[slices.MinFunc(voxels, func(a, b int) int { return cmp.Compare(awayMM[a], awayMM[b]) })]
			var face curve.Curve
			var sum r3.Vec
			for _, i := range voxels {
				if float64(awayMM[i]-least) <= m.voxelMM()/2 {
					face = append(face, structure{box, m.affine}.at(i))
					sum = r3.Add(sum, face[len(face)-1])
				}
			}
			middle, _ := face.Nearest(r3.Scale(1/float64(len(face)), sum))
			all = append(all, facing{[2]int32{bySize[rank], other}, [2]r3.Vec{curve.Vec(piece.nearest(curve.World(face[middle]))), face[middle]}})
		}
	}
	slices.SortStableFunc(all, func(a, b facing) int { return cmp.Compare(a.lengthMM(), b.lengthMM()) })
	return all
}

// A ball lies inside the mask.
type ball struct {
	centre   r3.Vec
	radiusMM float64
}

// span returns the tube between the last balls that fit in two pieces, unless that is long or meets either side on.
func (m *mender) span(f facing, labels []int32, depthMM []float32) (g gap, ok bool) {
	tips := [2]ball{m.lastBall(f.at[0], f.pieces[0], labels, depthMM), m.lastBall(f.at[1], f.pieces[1], labels, depthMM)}
	along := r3.Sub(tips[1].centre, tips[0].centre)
	lengthMM, radiusMM := r3.Norm(along), max(tips[0].radiusMM, tips[1].radiusMM)
	along = r3.Unit(along)
	spacing := m.affine.SpacingMM()
	finestMM := slices.Min(spacing[:])
	g = gap{layers: map[int][]int{}, lengthMM: max(f.lengthMM()-m.voxelMM(), finestMM)}
	if g.lengthMM > max(shortGapVox*m.voxelMM(), shortGapRadii*radiusMM) ||
		!m.isTip(tips[0], along, labels, f.pieces[0]) || !m.isTip(tips[1], r3.Scale(-1, along), labels, f.pieces[1]) {
		return g, false
	}

	for i := range m.within(curve.Between(tips[0].centre, tips[1].centre, 0.5), lengthMM/2+radiusMM+2*m.voxelMM()) {
		arc := r3.Dot(r3.Sub(m.at(i), tips[0].centre), along)
		t := min(max(arc/lengthMM, 0), 1)
		radius, off := (1-t)*tips[0].radiusMM+t*tips[1].radiusMM, curve.Distance(m.at(i), curve.Between(tips[0].centre, tips[1].centre, t))
		isCore := off < (1-coreShare)*radius
		switch {
		case m.Inside[i] && isCore:
			g.lumen = append(g.lumen, i)
		case m.Inside[i]:
		case off >= radius:
			g.around = append(g.around, i)
		case 0 < t && t < 1 && off < radius-finestMM/4 && m.canSet(i):
			g.voxels = append(g.voxels, i)
			if layer := int(math.Floor(arc / m.voxelMM())); isCore {
				g.layers[layer] = append(g.layers[layer], i)
			}
		}
	}
	// A bridge of one voxel's width would be joined only by corners.
	g.voxels = append(g.voxels, m.thread(tips[0].centre, tips[1].centre)...)
	return g, true
}

// lastBall returns the ball that fills a piece nearest to a point on its surface, which may be on the rim of a slanting cut.
func (m *mender) lastBall(near r3.Vec, piece int32, labels []int32, depthMM []float32) (last ball) {
	const depthPerMM = 0.12 // that a ball must gain by lying farther off
	best := 0.0
	for i, away := range m.within(near, 2*shortGapMM) {
		if merit := float64(depthMM[i]) - depthPerMM*away; labels[i] == piece && merit > best {
			last, best = ball{m.at(i), float64(depthMM[i])}, merit
		}
	}
	return last
}

// isTip reports whether a piece ends at a ball, as seen from the direction ahead.
func (m *mender) isTip(tip ball, ahead r3.Vec, labels []int32, piece int32) bool {
	var near, aside float64
	for i, away := range m.within(tip.centre, 3*tip.radiusMM) {
		if labels[i] != piece {
			continue
		}
		near++
		forward := r3.Dot(r3.Sub(m.at(i), tip.centre), ahead)
		if forward > -tip.radiusMM && away*away-forward*forward > 2.5*tip.radiusMM*tip.radiusMM {
			aside++
		}
	}
	return aside <= mostAside*near
}

// canSet reports whether a voxel is in the scan, and off the outermost layer of the box.
func (m *mender) canSet(i int) bool {
	for axis, at := range m.Shape.Voxel(i) {
		if at == 0 || at == m.Shape[axis]-1 {
			return false
		}
	}
	return m.scan.Shape.Contains(m.toScan(m.Voxel(i)).Voxel())
}
