package track

import (
	"fmt"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track/internal/route"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

// A Path is one tracked episode. One that stops short of the goal is no error: Stop says why.
type Path struct {
	// Points are the centreline, from the end it began at: in the middle of the lumen, smooth, with no doubling back,
	// and evenly spaced at most a voxel apart.
	Points []volume.Point
	// Steps are the voxels that the agent stood on, or that the search went through, from which Points were made.
	Steps []volume.Point
	// Stretches are the centrelines of the tube that BySearch found and could not join to Points. If it stopped short, the
	// first of them is the one that leads from the other end, unless none does. A Traced path has one if its tube also leads the
	// other way from the start.
	Stretches [][]volume.Point
	// Method found the steps, and is never ByAuto. Why says in words why it was used.
	Method Method
	Why    string
	// Verdict is Sure unless there are Doubts, which are in order along the path. Neither uses a true centreline.
	Verdict Verdict
	Doubts  []Doubt
	// Reversed is set if it ran from the case's End to its Start.
	Reversed bool
	// Stop is why it ended: env.Goal if it reached the other end.
	Stop env.Cause
	// Metrics judge it against the case's mask and centreline.
	Metrics score.Metrics
}

// World returns the points in millimetres.
func (p Path) World(a volume.Affine) []volume.World {
	points := make([]volume.World, len(p.Points))
	for i, point := range p.Points {
		points[i] = a.ToWorld(point)
	}
	return points
}

// Landmarks returns the doubts as numbered points, for pathfile.WriteLandmarks.
func (p Path) Landmarks() (landmarks []pathfile.Landmark) {
	for i, d := range p.Doubts {
		landmarks = append(landmarks, pathfile.Landmark{Position: d.Position, Label: fmt.Sprint(i+1, " ", d.Reason), Description: d.Message})
	}
	return landmarks
}

// WriteDoubts writes the doubts as points for 3D Slicer, and after them the Stretches, to a .mrk.json file.
func (p Path) WriteDoubts(file string, a volume.Affine) error {
	var stretches [][]volume.World
	for _, points := range p.Stretches {
		stretches = append(stretches, Path{Points: points}.World(a))
	}
	return pathfile.WriteLandmarks(file, p.Landmarks(), stretches...)
}

// pathOf returns a candidate with its metrics and its verdict.
func pathOf(k *route.Candidate, c *volume.Case, method Method, why string) Path {
	p := Path{Steps: k.Steps, Reversed: k.Backward, Stop: k.Stop, Method: method, Why: why + k.Remark, Verdict: Sure}
	p.Points = k.Lumen.Points(k.Line)
	for _, stretch := range k.Stretches {
		p.Stretches = append(p.Stretches, k.Lumen.Points(stretch))
	}
	p.measure(c, walker.Dice(c, p.Points, k.SphereVox))
	if p.Doubts = doubtsOf(k, c, p); len(p.Doubts) > 0 {
		p.Verdict = Doubtful
	}
	return p
}

func (p *Path) measure(c *volume.Case, dice float64) {
	p.Metrics = score.Measure(c, score.Episode{Path: p.Points, Reversed: p.Reversed, ReachedGoal: p.Stop == env.Goal, Dice: dice})
}
