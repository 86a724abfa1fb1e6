package volume

import "fmt"

// A Repair is one change that was made to a mask on its way into a case.
type Repair struct {
	Kind     RepairKind `json:"kind"`
	Position World      `json:"position"`         // the middle of what was added, or a voxel of what was dropped
	VolumeML float64    `json:"volume_ml"`        // added or dropped
	GapMM    float64    `json:"gap_mm,omitempty"` // the length that a bridge spans
}

// A RepairKind is a way to change a mask.
type RepairKind string

// The kinds of repair.
const (
	Filled  RepairKind = "filled"  // a hole that the mask enclosed
	Joined  RepairKind = "joined"  // two pieces that touched only by edges or corners
	Bridged RepairKind = "bridged" // blank slices or a short gap, in which the image shows the tube
	Guessed RepairKind = "guessed" // a thread across a gap that the image does not show, without which the given ends lie apart
	Dropped RepairKind = "dropped" // a separate piece, or what lay outside the scan
)

// RepairKinds lists every kind.
var RepairKinds = []RepairKind{Filled, Joined, Bridged, Guessed, Dropped}

// A RepairTotal sums the repairs of one kind.
type RepairTotal struct {
	Kind     RepairKind
	Count    int
	VolumeML float64
}

// String returns words such as "3 filled (0.2 ml)".
func (t RepairTotal) String() string {
	return fmt.Sprintf("%d %s (%.3g ml)", t.Count, t.Kind, t.VolumeML)
}

// TotalRepairs returns a total for each kind that is among the repairs.
func TotalRepairs(repairs []Repair) (totals []RepairTotal) {
	for _, kind := range RepairKinds {
		total := RepairTotal{Kind: kind}
		for _, r := range repairs {
			if r.Kind == kind {
				total.Count, total.VolumeML = total.Count+1, total.VolumeML+r.VolumeML
			}
		}
		if total.Count > 0 {
			totals = append(totals, total)
		}
	}
	return totals
}

func (c *Case) checkRepairs() error {
	for i, r := range c.Repairs {
		if !finite(r.Position[0]+r.Position[1]+r.Position[2]+r.VolumeML+r.GapMM) || r.VolumeML < 0 || r.GapMM < 0 {
			return fmt.Errorf("repairs entry %d, %v, must have a finite position, and sizes that are finite and not negative", i, r)
		}
	}
	return nil
}
