package tour

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/axis"
	"github.com/clew/clew/volume"
)

// planar returns the rounded line through points given as y, z.
func planar(yz ...float64) (line curve.Curve) {
	for i := 0; i < len(yz); i += 2 {
		line = append(line, r3.Vec{X: 6, Y: yz[i], Z: yz[i+1]})
	}
	return line.Resampled(0.5).Smoothed(func(int) float64 { return 8 })
}

// fieldOf returns what a perfect network would make of some axes, of radius 5.
func fieldOf(axes ...curve.Curve) *axis.Field {
	shape, points := volume.Shape{12, 80, 100}, slices.Concat(axes...)
	cells := axis.Cells(shape)
	f := &axis.Field{Shape: shape, Closeness: make([]float32, shape.Len()), LogRadii: make([]float32, cells.Len())}
	var tangents []volume.World
	for _, line := range axes {
		for i := range line {
			tangents = append(tangents, curve.World(line.Tangent(i, 2)))
		}
	}
	for i := range f.Closeness {
		_, off := points.Nearest(curve.Vec(shape.Voxel(i).Point()))
		f.Closeness[i] = float32(0.9 * math.Exp(-off*off/4))
	}
	for i := range cells.Len() {
		nearest, _ := points.Nearest(curve.Vec(axis.InCell(cells.Voxel(i), 0).Point()))
		for k, pair := range axis.HeadingAxes {
			f.Headings[k] = append(f.Headings[k], float32(tangents[nearest][pair[0]]*tangents[nearest][pair[1]]))
		}
	}
	return f
}

func endsOf(line curve.Curve) [2]r3.Vec { return [2]r3.Vec{line[0], line[len(line)-1]} }

// assertRunsAlong wants each point near the stretch that follows the last one's, from one end to the other.
func assertRunsAlong(t *testing.T, want, got curve.Curve, within float64) {
	t.Helper()
	at := 0
	for i, p := range got {
		ahead, off := want[at:min(at+12, len(want))].Nearest(p)
		require.Less(t, off, within, "at point %d", i)
		at += ahead
	}
	assert.Less(t, want[at:].Length(), within)
}

// Its limbs are 9 voxels apart, and so are its ends.
var serpent = planar(10, 10, 10, 90, 55, 90, 55, 30, 46, 30, 46, 80, 37, 80, 37, 30, 28, 30, 28, 80, 19, 80, 19, 10)

func TestATourGoesAlongEveryLimb(t *testing.T) {
	found := Find(t.Context(), fieldOf(serpent), endsOf(serpent))
	require.True(t, found.Legs[0].Joined)
	assert.Empty(t, found.Others)
	assertRunsAlong(t, serpent, found.Legs[0].FromEnds[0].Line, 1.5)
	assertRunsAlong(t, serpent.Reversed(), found.Legs[0].FromEnds[1].Line, 1.5)
}

func TestATourCrossesAGapRatherThanStrandALoop(t *testing.T) {
	found := Find(t.Context(), fieldOf(serpent[:60], serpent[90:]), endsOf(serpent))
	require.True(t, found.Legs[0].Joined)
	assertRunsAlong(t, serpent, found.Legs[0].FromEnds[0].Line, 2)
}

func TestATourGoesStraightOverACrossing(t *testing.T) {
	loop := planar(30, 5, 30, 80, 65, 80, 65, 45, 5, 45)
	assertRunsAlong(t, loop, Find(t.Context(), fieldOf(loop), endsOf(loop)).Legs[0].FromEnds[0].Line, 2)
}

func TestWhatCannotBeJoinedComesBackApart(t *testing.T) {
	first, second, stray := planar(10, 5, 10, 90), planar(40, 90, 40, 5), planar(70, 5, 70, 95)
	found := Find(t.Context(), fieldOf(first, second, stray), [2]r3.Vec{first[0], second[len(second)-1]})
	assert.False(t, found.Legs[0].Joined)
	assertRunsAlong(t, first, found.Legs[0].FromEnds[0].Line, 4)
	assertRunsAlong(t, second.Reversed(), found.Legs[0].FromEnds[1].Line, 4)
	require.Len(t, found.Others, 1)
	assert.InDelta(t, stray.Length(), found.Others[0].Line.Length(), 8)
}

func TestAnEmptyFieldHasNoStretch(t *testing.T) {
	f := fieldOf(serpent[:5])
	clear(f.Closeness)
	found := Find(t.Context(), f, [2]r3.Vec{{X: 5, Y: 5, Z: 5}, {X: 5, Y: 70, Z: 70}})
	assert.False(t, found.Legs[0].Joined)
	assert.Len(t, found.Legs[0].FromEnds[0].Line, 1)
	assert.Empty(t, found.Others)
}

func TestViaPointsTurnATourAtACrossing(t *testing.T) {
	// The two ways through differ only in the direction in which they go round the loop.
	loop, turned := planar(30, 5, 30, 80, 65, 80, 65, 45, 5, 45), planar(30, 5, 30, 45, 65, 45, 65, 80, 30, 80, 30, 45, 5, 45)
	found := Find(t.Context(), fieldOf(loop), endsOf(loop), r3.Vec{X: 6, Y: 55, Z: 46}, r3.Vec{X: 7, Y: 50, Z: 80})
	var line curve.Curve
	for _, leg := range found.Legs {
		require.True(t, leg.Joined)
		line = append(line, leg.FromEnds[0].Line...)
	}
	assertRunsAlong(t, turned, line, 5)
}

func TestAStartInMidTubeIsJoinedToTheEnd(t *testing.T) {
	half := serpent[len(serpent)/2:]
	found := Find(t.Context(), fieldOf(serpent), endsOf(half))
	require.True(t, found.Legs[0].Joined)
	assert.GreaterOrEqual(t, found.Legs[0].FromEnds[0].Line.Length(), 0.95*half.Length())
}

func TestClosePointsOverruleTheField(t *testing.T) {
	var via []r3.Vec
	for y := 10.0; y < 56; y += 7.5 { // across every limb
		via = append(via, r3.Vec{X: 6, Y: y, Z: 55})
	}
	for i, leg := range Find(t.Context(), fieldOf(serpent), endsOf(serpent), via...).Legs[1:len(via)] {
		require.True(t, leg.Joined)
		assert.InDelta(t, 7.5, leg.FromEnds[0].Line.Length(), 0.1, i)
	}
}

func TestPointsOnLoopsThatTouchAreNotJoinedThroughTheWall(t *testing.T) {
	found := Find(t.Context(), fieldOf(serpent), endsOf(serpent), r3.Vec{X: 6, Y: 46, Z: 55}, r3.Vec{X: 6, Y: 37, Z: 55})
	require.True(t, found.Legs[1].Joined)
	assert.Greater(t, found.Legs[1].FromEnds[0].Line.Length(), 45.0)
}
