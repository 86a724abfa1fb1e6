package track

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/route"
	"github.com/clew/clew/volume"
)

const (
	mostDropped   = 0.05 // of the mask's volume
	mostBridged   = 0.15 // of the path's length
	shortestRadii = 4
)

// A doubtList gathers the doubts of a path.
type doubtList struct {
	line curve.Curve // in RAS millimetres
	arcs []float64
	all  []Doubt
}

func (d *doubtList) add(reason Reason, point int, format string, args ...any) {
	d.all = append(d.all, Doubt{reason, d.arcs[point], curve.World(d.line[point]), fmt.Sprintf(format, args...)})
}

// doubtsOf returns what speaks against the candidate, which p describes, in order along it.
func doubtsOf(k *route.Candidate, c *volume.Case, p Path) []Doubt {
	d := doubtList{line: curve.Of(p.World(c.Affine))}
	d.arcs = d.line.Arcs()
	last, radius := len(k.Line)-1, k.Lumen.Radius(k.Line)
	switch {
	case k.Open:
		d.add(Unchecked, last, "the path was tracked one way with no end to reach, so the tube may go on from here")
	case k.Stop != env.Goal:
		d.add(StoppedShort, last, "the path stops here, short of the other end")
	case k.Line.Length() < shortestRadii*radius:
		d.add(TooShort, last/2, "the path is only %.0f mm long, in a tube %.0f mm wide", d.arcs[last], 2*radius*k.Lumen.UnitMM)
	}
	for _, i := range k.Partings {
		d.add(DirectionsDiffer, i, "tracking from the other end takes another way here")
	}
	for _, i := range k.Uncertain {
		d.add(UncertainJoin, i, "it is not clear which way the tube goes on here")
	}
	for _, i := range k.Crossings {
		d.add(CrossesWall, i, "the path crosses what looks like a wall")
	}
	for _, place := range k.Cuts {
		i, _ := k.Line.Nearest(place)
		d.add(Revisits, i, "the walk came back to this place, and the loop that it had made was cut out")
	}
	for _, place := range k.TurnsBack {
		i, _ := k.Line.Nearest(place)
		d.add(Revisits, i, "the path turns back at this via point, which is out of order or in a dead end")
	}
	if c.Seg != nil {
		d.addMask(k)
		d.addRepairs(c, radius*k.Lumen.UnitMM)
	}
	slices.SortStableFunc(d.all, func(a, b Doubt) int { return cmp.Compare(a.AtMM, b.AtMM) })
	return d.all
}

func (d *doubtList) addMask(k *route.Candidate) {
	const ring = "the mask is a closed ring, so it has no ends and there are two ways round"
	if !k.Searched { // a search crosses gaps in the mask on purpose, and says where it is unsure
		for _, i := range k.Lumen.Exits(k.Line) {
			d.add(LeavesMask, i, "the path leaves the mask")
		}
	}
	for _, place := range k.Strays {
		if i, _ := k.Line.Nearest(place); k.Searched {
			d.add(LeavesMask, i, "this via point lies outside the mask")
		}
	}
	if len(k.Rest) == 0 && !k.Guided && k.Lumen.Closes(k.Line) {
		d.add(Ring, len(k.Line)-1, ring)
	}
	for _, part := range k.Rest {
		switch {
		case k.IsHalfOfRing() && k.Guided: // the user has chosen the way round
		case k.IsHalfOfRing():
			d.add(Ring, part.Leaves, ring)
		case k.Skips(part):
			d.add(UnexplainedMask, part.Leaves, "the path passes by %.2g%% of the mask here, which may be a loop that it skips", min(100*part.Share, 99))
		}
	}
}

func (d *doubtList) addRepairs(c *volume.Case, radiusMM float64) {
	var droppedML, bridgedMM float64
	var largest, longest volume.Repair
	for _, r := range c.Repairs {
		switch r.Kind {
		case volume.Dropped:
			if droppedML += r.VolumeML; r.VolumeML > largest.VolumeML {
				largest = r
			}
		case volume.Guessed:
			if i, apart := d.line.Nearest(curve.Vec(r.Position)); apart <= 2*radiusMM {
				d.add(MaskBridged, i, "the mask has a gap of %.0f mm here, which was closed by a guess", r.GapMM)
			}
		case volume.Bridged:
			if _, apart := d.line.Nearest(curve.Vec(r.Position)); apart > 2*radiusMM {
				continue
			}
			if bridgedMM += r.GapMM; r.GapMM > longest.GapMM {
				longest = r
			}
		}
	}
	keptML, spacing := 0.0, c.Affine.SpacingMM()
	for _, inside := range c.Seg {
		if inside {
			keptML += spacing[0] * spacing[1] * spacing[2] / 1000
		}
	}
	if share := droppedML / (droppedML + keptML); share > mostDropped {
		i, apart := d.line.Nearest(curve.Vec(largest.Position))
		d.add(MaskDropped, i, "%.0f%% of the mask was dropped, as separate from this tube or outside the scan; the largest piece is %.0f mm from here", 100*share, apart)
	}
	if lengthMM := d.arcs[len(d.arcs)-1]; bridgedMM > mostBridged*lengthMM {
		i, _ := d.line.Nearest(curve.Vec(longest.Position))
		d.add(MaskBridged, i, "%.0f of the path's %.0f mm run through gaps in the mask that were bridged; the longest is here", bridgedMM, lengthMM)
	}
}
