package route

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/track/internal/axis"
	"github.com/clew/clew/volume"
)

// A searchGrid is the box around a mask, in cubic voxels at which the axis network knows its tube.
type searchGrid struct {
	shape  volume.Shape
	origin r3.Vec // in the lumen's units, as is step
	step   float64
}

func (t *Tube) searchGrid() (searchGrid, error) {
	const (
		marginVox              = 5
		voxelBytes, fixedBytes = 64, 400 << 20 // the input and the fields; the network's own
	)
	g := searchGrid{step: t.searchStep()}
	box := t.Lumen.Curve(t.Lumen.Origin.Point(), volume.Voxel(t.Lumen.Shape).Point())
	g.origin = r3.Sub(box[0], r3.Scale(marginVox*g.step, r3.Vec{X: 1, Y: 1, Z: 1}))
	for a, side := range curve.World(box[1]) {
		g.shape[a] = 2 * int(math.Ceil(side/g.step/2)+marginVox)
	}
	if err := memory.CheckFits(voxelBytes*g.shape.Len() + min(fixedBytes, 200*g.shape.Len())); err != nil {
		return g, fmt.Errorf("there is no room to search %s: %w; allow more, or give the method geodesic or policy", t.Name, err)
	}
	return g, nil
}

// searchStep returns the side of the search's voxels. Whatever the case's own, a tube that may be bowel is seen at the scale at
// which the network learnt its walls.
func (t *Tube) searchStep() float64 {
	const (
		bowelMM, nearly = 1.8, 0.12 // resampling blurs, so voxels that are nearly right are kept
		// The network was trained on radii in this range. A solid mass of loops seems to have up to massVox.
		thinnestVox, widestVox, massVox = 2.5, 9, 14
		thinnestBowelVox                = 3.5
	)
	// Fused loops inflate the one estimate, and a short cut between near ends can give the other any value.
	ofBulk, ofPath := t.Lumen.BulkRadius(), t.Lumen.Radius(t.minimal.Line)
	least, most, step := min(ofBulk, ofPath), max(ofBulk, ofPath), bowelMM/t.Lumen.UnitMM
	if math.Abs(step-1) < nearly {
		step = 1
	}
	switch {
	case most >= thinnestBowelVox*step && least <= massVox*step:
		return step
	case most >= thinnestVox && least <= widestVox:
		return 1
	}
	return max(least/axis.TypicalRadiusVox, 0.5)
}

func (g searchGrid) input(t *Tube) *axis.Input {
	origin, step := t.Lumen.Point(g.origin), t.Lumen.Point(r3.Vec{X: g.step, Y: g.step, Z: g.step})
	image := filter.Resample(t.image, t.Shape, g.shape, origin, step)
	for a := range origin {
		origin[a] -= float64(t.Lumen.Origin[a])
	}
	return axis.NewInput(g.shape, image, filter.Resample(mask.Floats(t.Lumen.Inside), t.Lumen.Shape, g.shape, origin, step))
}

func (g searchGrid) toField(p r3.Vec) r3.Vec   { return r3.Scale(1/g.step, r3.Sub(p, g.origin)) }
func (g searchGrid) fromField(p r3.Vec) r3.Vec { return r3.Add(g.origin, r3.Scale(g.step, p)) }

// toLumen returns a stretch as a smooth and even line.
func (g searchGrid) toLumen(stretch curve.Curve) (line curve.Curve) {
	const smoothVox = 3
	for _, p := range stretch.Resampled(1).Smoothed(func(int) float64 { return smoothVox }) {
		line = append(line, g.fromField(p))
	}
	return line.Resampled(1)
}
