package prepare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
)

// listedPieces is how many pieces a report gives the size of. A noisy mask has thousands.
const listedPieces = 8

// pickPiece returns the one connected piece of the structure that is to be tracked: the piece that holds the
// subject's ends if it has any, or else most of its centreline, or else the largest. It needs only the scan's header.
func (m *member) pickPiece(s Subject, whole structure, scan *volume.Volume) (structure, error) {
	kept, cut := whole.clipTo(scan)
	if kept == 0 {
		return whole, fmt.Errorf("the mask does not overlap the scan %s: the mask lies in %s and the scan in %s (RAS mm); check that they are of one subject",
			s.CT, formatBox(whole.affine, whole.Origin, whole.Shape), formatBox(scan.Affine, volume.Voxel{}, scan.Shape))
	}
	if cut > 0 {
		m.warnf("%s: %.3g%% of the mask lies outside the scan and is left out", s.Seg, 100*float64(cut)/float64(kept+cut))
	}

	labels, sizes := whole.Pieces()
	chosen, which := int32(0), ""
	for i, end := range []*volume.World{s.Start, s.End} {
		if end == nil {
			continue
		}
		name := endNames[i]
		switch {
		case !scan.Shape.Contains(scan.Affine.ToVoxel(*end).Voxel()):
			return whole, fmt.Errorf("the %s %s is outside the scan; give it in RAS millimetres", name, formatWorld(*end))
		case !whole.holds(*end):
			return whole, fmt.Errorf("the %s %s is outside the tube; the nearest point inside is %s",
				name, formatWorld(*end), formatWorld(whole.nearest(*end)))
		case chosen != 0 && labels[whole.index(*end)] != chosen:
			return whole, fmt.Errorf("the end %s cannot be reached from the start: they lie in separate pieces of the mask", formatWorld(*end))
		case chosen == 0:
			chosen, which = labels[whole.index(*end)], "the one that holds the "+name
		}
	}
	if s.Centerline != nil {
		if err := checkCenterline(s, whole); err != nil {
			return whole, err
		}
		if chosen == 0 {
			chosen, which = mostFollowed(s.Centerline, whole, labels, len(sizes)), "the one that holds most of the centreline"
		}
	}
	if chosen == 0 {
		chosen, which = int32(1+slices.Index(sizes, slices.Max(sizes))), "the largest"
	}

	m.reportPieces(sizes, sizes[chosen-1], kept, which, voxelML(whole.affine))
	if m.Pieces > 1 || cut > 0 {
		whole.Mask = whole.Piece(labels, chosen)
	}
	return whole, nil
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
