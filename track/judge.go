package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/route"
	"github.com/clew/clew/track/internal/walker"
	"github.com/clew/clew/volume"
)

// Judge scores a path that another program found, as [Tracker.Evaluate] scores its own: first from the case's Start, then
// from its End. The points are in RAS millimetres, and may run either way.
//
// The metrics are of the points as they are. The path has reached its goal if it comes within two radii, or three voxels, of
// both ends. The verdict has every check but [DirectionsDiffer], for which there are no other attempts.
// It is an error if the path lies far outside the scan, or fits the mask only as LPS.
func Judge(ctx context.Context, c *volume.Case, points []volume.World) ([]Path, error) {
	tube, err := route.NewTube(ctx, c)
	if err != nil {
		return nil, err
	}
	line, err := inVoxels(c, points)
	if err != nil {
		return nil, err
	}
	if runsBackward(c, points) {
		slices.Reverse(line)
	}
	k, reaches := tube.Given(line)
	var dense []volume.Point
	for _, p := range curve.Of(line).Resampled(1) {
		dense = append(dense, volume.Point{p.X, p.Y, p.Z})
	}
	dice := walker.Dice(c, dense, k.SphereVox)

	var paths []Path
	for i, way := range k.BothWays() {
		p := pathOf(way, c, Given, "another program found it")
		p.Points, p.Steps = slices.Clone(line), slices.Clone(line)
		p.measure(c, dice)
		p.placeDoubts(c.Affine, reaches[1-i])
		paths = append(paths, p)
		slices.Reverse(line)
	}
	return paths, nil
}

// inVoxels converts a path, and refuses one that is not in the case's frame.
func inVoxels(c *volume.Case, points []volume.World) ([]volume.Point, error) {
	inMask := func(p volume.Point) bool { return c.Shape.Contains(p.Voxel()) && c.Seg[c.Shape.Index(p.Voxel())] }
	var line []volume.Point
	var asRAS, asLPS int
	for _, w := range points {
		if line = append(line, c.Affine.ToVoxel(w)); inMask(line[len(line)-1]) {
			asRAS++
		}
		if inMask(c.Affine.ToVoxel(volume.World{-w[0], -w[1], w[2]})) {
			asLPS++
		}
	}
	if half := len(points) / 2; asRAS <= half && asLPS > max(half, 2*asRAS) {
		return nil, errors.New("the path fits the mask only with x and y negated, so LPS and RAS have been confused; " +
			"negate them, or begin a table with the line '# CoordinateSystem = LPS'")
	}
	return line, checkNear(c, line)
}

// checkNear returns an error unless there are points, and none is far outside a case.
func checkNear(c *volume.Case, line []volume.Point) error {
	if len(line) == 0 {
		return errors.New("the path has no points")
	}
	for i, p := range line {
		for axis, size := range c.Shape {
			if !(math.Abs(p[axis]-float64(size)/2) <= 1.5*float64(size)) {
				return fmt.Errorf("point %d of the path, %.1f, is far outside the scan; it must be of this scan, in RAS millimetres", i+1, c.Affine.ToWorld(p))
			}
		}
	}
	return nil
}

// runsBackward reports whether a path comes nearest to the case's End before it comes nearest to its Start.
func runsBackward(c *volume.Case, points []volume.World) bool {
	line := curve.Of(points).Polyline()
	start, end := c.Ends()
	atStart, _ := line.Nearest(curve.Vec(c.Affine.ToWorld(start)), curve.Place{})
	atEnd, _ := line.Nearest(curve.Vec(c.Affine.ToWorld(end)), curve.Place{})
	return line.Arc(atEnd) < line.Arc(atStart)
}

// placeDoubts moves the doubts from the centred copy that was examined onto the path itself.
func (p *Path) placeDoubts(affine volume.Affine, reachesGoal bool) {
	spacing := affine.SpacingMM()
	line := curve.Of(p.World(affine)).Resampled(slices.Min(spacing[:]) / 2)
	arcs := line.Arcs()
	for i := range p.Doubts {
		d := &p.Doubts[i]
		at, _ := line.Nearest(curve.Vec(d.Position))
		if d.Reason == StoppedShort && reachesGoal {
			at, d.Message = 0, "the path begins here, away from the end"
		}
		d.AtMM, d.Position = arcs[at], curve.World(line[at])
	}
	slices.SortStableFunc(p.Doubts, func(a, b Doubt) int { return cmp.Compare(a.AtMM, b.AtMM) })
}
