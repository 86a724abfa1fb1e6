package route

import (
	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

// endRadii is how near an end another program's path must come. Programs place a tube's ends up to a radius apart.
const endRadii = 2

// Given returns the candidate of another program's path, which runs from Start toward End, and which of those two it comes to.
func (t *Tube) Given(points []volume.Point) (k *Candidate, reaches [2]bool) {
	line, g := t.Lumen.Curve(points...).Resampled(1), env.Default().Geometry
	reach := max(env.Tracking(g).GoalRadiusVox, endRadii*t.Lumen.Radius(t.minimal.Line))
	start, end := t.Ends()
	span := [2]int{0, len(line) - 1} // what lies beyond an end would count as doubling back to it
	for i, at := range t.Lumen.Curve(start, end) {
		if nearest, apart := line.Nearest(at); apart <= reach {
			span[i], reaches[i] = nearest, true
		}
	}
	k = &Candidate{Stop: env.FellShort, SphereVox: g.PathRadiusVox}
	if reaches[0] && reaches[1] {
		k.Stop = env.Goal
	}
	for _, at := range line[min(span[0], span[1]) : max(span[0], span[1])+1] {
		p := t.Lumen.Point(at)
		for axis, size := range t.Shape {
			p[axis] = min(max(p[axis], 0), float64(size-1))
		}
		k.Steps = append(k.Steps, p)
	}
	return k.Examine(t.Case, t.Lumen), reaches
}
