package lumen

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// carve returns the lumen of a box of 21 × 40 × 100 voxels. Positions are (z, y, x), as X, Y and Z.
func carve(inside func(p r3.Vec) bool, wall func(p r3.Vec) float64) *Lumen {
	c := &volume.Case{Shape: volume.Shape{21, 40, 100}, Affine: volume.Identity()}
	for i := range c.Shape.Len() {
		p := curve.Vec(c.Shape.Voxel(i).Point())
		c.Seg, c.Wall = append(c.Seg, inside(p)), append(c.Wall, float32(wall(p)))
	}
	return New(c)
}

func noWall(r3.Vec) float64 { return 0 }

// through returns the line through points given as y, x in the plane z = 10.
func through(yx ...float64) (line curve.Curve) {
	for i := 0; i < len(yx); i += 2 {
		line = append(line, r3.Vec{X: 10, Y: yx[i], Z: yx[i+1]})
	}
	return line
}

func near(axis curve.Curve, radius float64) func(r3.Vec) bool {
	fine := axis.Resampled(0.5)
	return func(p r3.Vec) bool {
		_, apart := fine.Nearest(p)
		return apart < radius
	}
}

// farthestFrom returns how far a line gets from a row, away from its ends.
func farthestFrom(y float64, line curve.Curve) (most float64) {
	for _, p := range line[15 : len(line)-15] {
		most = max(most, math.Hypot(p.X-10, p.Y-y))
	}
	return most
}

func TestAPathIsCentredToAFractionOfAVoxel(t *testing.T) {
	l := carve(near(through(15.3, 5, 15.3, 95), 5), noWall)
	line, cuts := l.Centre(through(15, 5, 18, 20, 12, 30, 19, 50, 12, 70, 15, 95))
	assert.Less(t, farthestFrom(15.3, line), 0.15)
	assert.InDelta(t, 90, line.Length(), 0.1)
	assert.Empty(t, cuts)
}

func TestCentringStaysInItsOwnOfTwoFusedLoops(t *testing.T) {
	waisted := near(through(15, 5, 15, 95, 24, 95, 24, 5), 5.5)
	flat := func(p r3.Vec) bool { return math.Hypot(p.X-10, max(math.Abs(p.Y-19.5)-4.5, 0)) < 5.5 }
	wall := func(p r3.Vec) float64 { return 0.6 * math.Exp(-math.Pow(p.Y-19.5, 2)) }
	for name, l := range map[string]*Lumen{"a waist alone": carve(waisted, noWall), "a wall alone": carve(flat, wall)} {
		line, _ := l.AsFused().Centre(through(15, 5, 17.5, 25, 17.5, 60, 15, 85))
		assert.Less(t, farthestFrom(15, line), 1.0, "%s: the middle of the two is 4.5 away", name)
	}

	line, _ := carve(flat, noWall).AsFused().Centre(through(15, 5, 16, 85, 23, 85, 24, 5))
	assert.Less(t, farthestFrom(15, line[:70]), 1.0, "with neither, the path's other limb keeps it there")
}

func TestGasDoesNotPushAPathOffCentre(t *testing.T) {
	surface := func(p r3.Vec) float64 { return math.Exp(-math.Pow(p.Y-16, 2)) }
	l := carve(near(through(15, 5, 15, 95), 6), surface)
	for _, l := range []*Lumen{l, l.AsFused()} {
		line, _ := l.Centre(through(15, 5, 15, 30, 18.5, 35, 18.5, 65, 15, 70, 15, 95))
		assert.Less(t, farthestFrom(15, line), 0.3)
	}
}

func TestAWalkUpABranchAndBackIsTakenOut(t *testing.T) {
	l := carve(near(through(6, 5, 6, 50, 35, 50, 6, 50, 6, 95), 4), noWall)
	for _, l := range []*Lumen{l, l.AsFused()} {
		line, cuts := l.Centre(through(6, 5, 6, 49, 35, 49, 35, 51, 6, 51, 6, 95))
		assert.InDelta(t, 90, line.Length(), 1)
		assert.Empty(t, cuts)
		rest := l.Rest(line)
		require.Len(t, rest, 1)
		assert.Equal(t, Branch, rest[0].Shape)
		assert.InDelta(t, 45, rest[0].Leaves, 3)
	}
}

func TestALoopThatReturnsToThePathIsCutOutAndReported(t *testing.T) {
	walk := through(6, 5, 6, 70, 33, 70, 33, 35, 6, 35, 6, 95)
	l := carve(near(walk, 4), noWall)
	line, cuts := l.Centre(walk)
	assert.InDelta(t, 90, line.Length(), 2)
	require.Len(t, cuts, 1)
	rest := l.Rest(line)
	require.Len(t, rest, 1)
	assert.Equal(t, Loop, rest[0].Shape)
}

func TestAWideTubeIsSmoothedAtItsOwnScale(t *testing.T) {
	var wavy curve.Curve
	for x := range 100 {
		wavy = append(wavy, through(20+math.Sin(2*math.Pi*float64(x)/14), float64(x))...)
	}
	swing := func(radius float64) float64 {
		return farthestFrom(20, carve(near(wavy, radius), noWall).smooth(wavy))
	}
	assert.Greater(t, swing(2.5), 0.9, "in a narrow tube these are its bends")
	assert.Less(t, swing(10), 0.3)
}
