package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/axis"
	"github.com/clew/clew/volume"
)

// rod is a straight tube, whose mask is a voxel thick.
func rod() *example {
	c := &volume.Case{Shape: volume.Shape{40, 40, 40}}
	c.Image, c.Seg = make([]float32, c.Shape.Len()), make([]bool, c.Shape.Len())
	var points []volume.Point
	var radii []float64
	for i := range 40 {
		p := volume.Point{float64(i), 30 - 0.5*float64(i), 15 + 0.25*float64(i)}
		points, radii, c.Seg[c.Shape.Index(p.Voxel())] = append(points, p), append(radii, 4), true
	}
	return newExample(c, points, radii)
}

func TestACropsTargetsFitItsInputUnderAnySymmetry(t *testing.T) {
	const side = 24
	e, shape := rod(), volume.Shape{side, side, side}
	cells := axis.Cells(shape)
	for seed := range uint64(60) {
		input, targets, weights := make([]float32, axis.Inputs*shape.Len()), make([]float32, axis.Outputs*cells.Len()), make([]float32, cells.Len())
		e.crop(rand.New(rand.NewPCG(seed, 0)), side, input, targets, weights)
		var seen curve.Curve
		for i, inside := range input[2*shape.Len():] {
			if inside == 1 {
				seen = append(seen, curve.Vec(shape.Voxel(i).Point()))
			}
		}
		require.Greater(t, len(seen), 5)
		var longest r3.Vec
		for _, p := range seen {
			for _, q := range seen {
				if d := r3.Sub(p, q); r3.Norm(d) > r3.Norm(longest) {
					longest = d
				}
			}
		}
		for _, p := range seen {
			v := volume.Point(curve.World(p)).Voxel()
			at := func(channel int) float64 {
				return float64(targets[channel*cells.Len()+cells.Index(volume.Voxel{v[0] / 2, v[1] / 2, v[2] / 2})])
			}
			assert.Greater(t, at(v[0]%2*4+v[1]%2*2+v[2]%2), 0.8)
			var heading axis.Heading
			for k := range heading {
				heading[k] = at(axis.HeadingAt + k)
			}
			assert.Greater(t, heading.Agreement(r3.Unit(longest)), 0.93)
			assert.InDelta(t, math.Log(4.0/axis.TypicalRadiusVox), at(axis.RadiusAt), 1e-6)
		}
	}
}

func TestTrainingLowersTheLoss(t *testing.T) {
	lossOver := func(steps int) (loss float64) {
		r, network := recipe{steps: steps, batch: 1, side: 16, rate: 3e-3}, &axis.Network{Random: rand.New(rand.NewPCG(0, 0))}
		device := graph.NewCPU(1)
		defer device.Close()
		require.NoError(t, r.train(t.Context(), device, network, []*example{rod()}, func(_ int, mean float64) error {
			loss = mean
			return nil
		}))
		return loss
	}
	assert.Less(t, lossOver(150), lossOver(5)/2)
}
