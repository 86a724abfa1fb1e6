package route

import (
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/volume"
)

// A Candidate is one method's attempt at a path, centred and examined.
type Candidate struct {
	Steps     []volume.Point // in the order of travel, as is Line
	Walked    bool           // a walker took the steps
	Searched  bool           // they are a tour of the whole mask
	Backward  bool           // it ran from the case's End
	Open      bool           // it had no goal
	Stop      env.Cause
	SphereVox float64 // the radius that its Dice is drawn with

	Lumen     *lumen.Lumen
	Line      curve.Curve
	Cuts      curve.Curve // where loops were cut out of it
	Rest      []lumen.Part
	Crossings []int
	Partings  []int         // where the attempts from the other end differ
	Uncertain []int         // where a search may have joined the wrong loops
	Stretches []curve.Curve // the tube that a search could not join to it
	bending   float64

	Guided    bool        // it passes through via points
	TurnsBack curve.Curve // those of them at which it does
	Strays    curve.Curve // and those that lie outside the mask
	Remark    string      // on how it was taken through them
}

// Examine centres the steps, and gathers the evidence that needs no other attempt.
func (k *Candidate) Examine(c *volume.Case, l *lumen.Lumen) *Candidate {
	points, ends := slices.Clone(k.Steps), [2]volume.Point{}
	if ends[0], ends[1] = c.Ends(); k.Backward {
		slices.Reverse(ends[:])
	}
	if points[0].Voxel() == ends[0].Voxel() {
		points = slices.Insert(points, 0, ends[0])
	}
	if k.Stop == env.Goal {
		points = append(points, ends[1])
	}
	k.Lumen = l
	k.Line, k.Cuts = l.Centre(l.Curve(points...))
	return k.survey()
}

func (k *Candidate) survey() *Candidate {
	k.Rest, k.Crossings, k.bending = k.Lumen.Rest(k.Line), k.Lumen.Crossings(k.Line), k.Lumen.Bending(k.Line)
	return k
}

// BothWays returns a candidate that has reached its goal, as from the start and as from the end.
func (k *Candidate) BothWays() [2]*Candidate {
	if k.Backward {
		return [2]*Candidate{k.turned(), k}
	}
	return [2]*Candidate{k, k.turned()}
}

// turned returns the same candidate, which must have reached its goal, as if it had run the other way.
func (k *Candidate) turned() *Candidate {
	t, last := *k, len(k.Line)-1
	t.Backward, t.Line, t.Steps, t.Rest = !k.Backward, k.Line.Reversed(), slices.Clone(k.Steps), slices.Clone(k.Rest)
	slices.Reverse(t.Steps)
	for i := range t.Rest {
		t.Rest[i].Leaves = last - t.Rest[i].Leaves
	}
	fromEnd := func(points []int) (turned []int) {
		for _, i := range points {
			turned = append(turned, last-i)
		}
		return turned
	}
	t.Crossings, t.Partings, t.Uncertain = fromEnd(k.Crossings), fromEnd(k.Partings), fromEnd(k.Uncertain)
	return &t
}
