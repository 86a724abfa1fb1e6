package prepare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

const (
	// listedPieces is how many pieces a report gives the size of. A noisy mask has thousands.
	listedPieces = 8
	// endReachVox is how far a given end may lie from the centre of the mask's nearest voxel: two voxels outside, and a little more.
	endReachVox = 3
)

// clip leaves out what the scan does not cover, and refuses an end that is far outside it. It needs only the scan's header.
func (m *member) clip(s Subject, whole structure, scan *volume.Volume) error {
	kept, cut, cutAt := whole.clipTo(scan)
	if kept == 0 {
		return fmt.Errorf("the mask does not overlap the scan %s: the mask lies in %s and the scan in %s (RAS mm); check that they are of one subject",
			s.CT, formatBox(whole.affine, whole.Origin, whole.Shape), formatBox(scan.Affine, volume.Voxel{}, scan.Shape))
	}
	if cut > 0 {
		m.warnf("%s: %.3g%% of the mask lies outside the scan and is left out", s.Seg, 100*float64(cut)/float64(kept+cut))
		m.Repairs = append(m.Repairs, whole.repair(volume.Dropped, whole.at(cutAt), cut))
	}
	for i, end := range []*volume.World{s.Start, s.End} {
		if end != nil && !scan.Shape.Contains(scan.Affine.ToVoxel(*end).Voxel()) && !(distance(*end, whole.nearest(*end)) <= endReachVox*whole.voxelMM()) {
			return fmt.Errorf("the %s %s is outside the scan; give it in RAS millimetres", endNames[i], formatWorld(*end))
		}
	}
	return nil
}

// pickPiece returns the one connected piece of the mended mask that is to be tracked: the piece that holds the subject's
// ends if it has any, or else most of its centreline, or else the largest. It moves the ends into that piece.
func (m *member) pickPiece(s *Subject, whole *mender) (structure, error) {
	if s.Start != nil && s.End != nil {
		m.joinEnds(*s.Start, *s.End, whole)
	}
	labels, sizes := whole.pieces()
	chosen, which, err := m.pieceOfEnds(s, whole.structure, labels)
	if err != nil {
		return structure{}, err
	}
	if s.Centerline != nil {
		if err := checkCenterline(*s, whole.structure); err != nil {
			return structure{}, err
		}
		if chosen == 0 {
			chosen, which = mostFollowed(s.Centerline, whole.structure, labels, len(sizes)), "the one that holds most of the centreline"
		}
	}
	if chosen == 0 {
		chosen, which = int32(1+slices.Index(sizes, slices.Max(sizes))), "the largest"
	}

	piece := structure{whole.Piece(labels, chosen), whole.affine}
	for _, r := range whole.repairs {
		if len(sizes) == 1 || nearestIn(whole.structure, labels, r.Position)[chosen].found {
			m.Repairs = append(m.Repairs, r)
		}
	}
	total, seen := 0, make([]int, len(sizes)+1)
	for i, label := range labels {
		if label == 0 {
			continue
		}
		total, seen[label] = total+1, seen[label]+1
		if label != chosen && seen[label] == (sizes[label-1]+1)/2 { // a voxel of its middle slice
			m.Repairs = append(m.Repairs, whole.repair(volume.Dropped, whole.at(i), sizes[label-1]))
		}
	}
	m.reportPieces(slices.Clone(sizes), sizes[chosen-1], total, which, voxelML(whole.affine))
	return piece, nil
}

// joinEnds guesses at the gaps of a mask, if no piece holds both the ends.
func (m *member) joinEnds(start, end volume.World, whole *mender) {
	labels, _ := whole.pieces()
	atStart, atEnd := nearestIn(whole.structure, labels, start), nearestIn(whole.structure, labels, end)
	for piece := range atStart {
		if atEnd[piece].found {
			return
		}
	}
	before := len(whole.repairs)
	whole.guessGaps(func(piece int32) bool { return atStart[piece].found || atEnd[piece].found })
	for _, r := range whole.repairs[before:] {
		m.warnf("%s: the ends lie in separate pieces of the mask, so a gap of %.0f mm at %s was closed by a guess", m.Seg, r.GapMM, formatWorld(r.Position))
	}
}

// A foothold is the voxel of a piece that is nearest to a point. It is 0 mm away if it holds the point.
type foothold struct {
	found  bool
	voxel  int
	awayMM float64
}

// nearestIn returns a foothold for each piece within endReachVox of a point.
func nearestIn(whole structure, labels []int32, w volume.World) map[int32]foothold {
	near, p := map[int32]foothold{}, curve.Vec(whole.affine.ToVoxel(w))
	for i, away := range whole.within(curve.Vec(w), endReachVox*whole.voxelMM()) {
		if labels[i] == 0 || curve.Distance(p, curve.Vec(whole.Voxel(i).Point())) > endReachVox {
			continue
		}
		if i == whole.index(w) {
			away = 0
		}
		if best := near[labels[i]]; !best.found || away < best.awayMM {
			near[labels[i]] = foothold{true, i, away}
		}
	}
	return near
}

// pieceOfEnds returns the piece that is nearest to the given ends, or 0 if none is given, and moves them into it.
func (m *member) pieceOfEnds(s *Subject, whole structure, labels []int32) (chosen int32, which string, err error) {
	ends := [2]**volume.World{&s.Start, &s.End}
	var near [2]map[int32]foothold
	var candidates []int32
	for i, end := range [2]*volume.World{s.Start, s.End} {
		if end == nil {
			continue
		}
		switch near[i] = nearestIn(whole, labels, *end); {
		case len(near[i]) == 0:
			return 0, "", fmt.Errorf("the %s %s is outside the tube; the nearest point inside is %s",
				endNames[i], formatWorld(*end), formatWorld(whole.nearest(*end)))
		case candidates == nil:
			candidates, which = slices.Sorted(maps.Keys(near[i])), "the one that holds the "+endNames[i]
		default:
			if candidates = slices.DeleteFunc(candidates, func(piece int32) bool { return !near[i][piece].found }); len(candidates) == 0 {
				return 0, "", fmt.Errorf("the end %s cannot be reached from the start: they lie in separate pieces of the mask, "+
					"with a gap of over %d mm between them", formatWorld(*end), shortGapMM)
			}
		}
	}
	if candidates == nil {
		return 0, "", nil
	}
	chosen = slices.MinFunc(candidates, func(a, b int32) int {
		return cmp.Compare(near[0][a].awayMM+near[1][a].awayMM, near[0][b].awayMM+near[1][b].awayMM)
	})
	for i, end := range ends {
		if hold := near[i][chosen]; hold.awayMM > 0 {
			inside := whole.world(hold.voxel)
			m.warnf("%s: the %s %s is outside the mask, and was moved %.1f mm to %s", m.Seg, endNames[i], formatWorld(**end), hold.awayMM, formatWorld(inside))
			*end = &inside
		}
	}
	return chosen, which, nil
}

// reportPieces takes sizes in voxels, and sorts them.
func (m *member) reportPieces(sizes []int, kept, total int, which string, voxelML float64) {
	ml := func(voxels int) float64 { return roundDigits(float64(voxels)*voxelML, 3) }
	m.Pieces, m.KeptPiece, m.KeptML, m.KeptFraction = len(sizes), which, ml(kept), float64(kept)/float64(total)
	slices.Sort(sizes)
	slices.Reverse(sizes)
	var listed []string
	for _, size := range sizes[:min(len(sizes), listedPieces)] {
		m.PiecesML, listed = append(m.PiecesML, ml(size)), append(listed, fmt.Sprint(ml(size)))
	}
	if len(sizes) > listedPieces {
		listed = append(listed, "...")
	}
	if m.Pieces > 1 {
		m.warnf("%s: the mask is in %d pieces; kept %s (%g ml) and dropped %.3g%% of the mask; the pieces hold %s ml",
			m.Seg, m.Pieces, which, m.KeptML, 100*(1-m.KeptFraction), strings.Join(listed, ", "))
	}
}

func formatWorld(w volume.World) string { return fmt.Sprintf("%.1f,%.1f,%.1f", w[0], w[1], w[2]) }

// formatBox gives the range of world coordinates that a box of voxels covers.
func formatBox(a volume.Affine, origin volume.Voxel, shape volume.Shape) string {
	var spans [3][]float64
	for _, corner := range corners(a, origin, shape) {
		for axis, x := range corner {
			spans[axis] = append(spans[axis], x)
		}
	}
	var ranges []string
	for axis, span := range spans {
		ranges = append(ranges, fmt.Sprintf("%c %.0f..%.0f", "xyz"[axis], slices.Min(span), slices.Max(span)))
	}
	return strings.Join(ranges, ", ")
}
