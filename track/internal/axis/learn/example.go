package main

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/track/internal/axis"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
	"github.com/clew/clew/volume/phantom/bowel"
	"github.com/clew/clew/volume/prepare"
)

// firstSeed keeps the training cases apart from those of tests and figures.
const firstSeed = 1 << 40

// An example is a prepared case with its true axis, in voxels.
type example struct {
	*axis.Input
	axis     curve.Curve
	radiiVox []float64
	nearest  []int16 // for each voxel the nearest point of the axis, or -1 if it is far from all
}

// makeExamples returns simulated bowel and, for one case in ten, a phantom. It leaves out a scan that prepare refuses, as it
// does one whose mask has come apart.
func makeExamples(ctx context.Context, count int) ([]*example, error) {
	examples := make([]*example, count)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range examples {
		group.Go(func() (err error) {
			if seed := firstSeed + uint64(i); i%10 == 9 {
				examples[i], err = ofPhantom(seed)
			} else {
				examples[i], err = ofBowel(ctx, seed)
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(examples, func(e *example) bool { return e == nil }), err
}

func ofBowel(ctx context.Context, seed uint64) (*example, error) {
	scan, err := bowel.Simulate(bowel.Options{Seed: seed, LengthMM: 1600})
	if err != nil {
		return nil, err
	}
	line := scan.Centerline
	subject := prepare.Subject{CTVolume: scan.CT, SegVolume: scan.Mask, Start: &line[0], End: &line[len(line)-1]}
	cases, _, err := prepare.Cases(ctx, []prepare.Subject{subject}, prepare.Options{})
	if err != nil {
		return nil, ctx.Err()
	}
	c := cases[0]
	var points []volume.Point
	for i, p := range line {
		points, scan.RadiiMM[i] = append(points, c.Affine.ToVoxel(p)), scan.RadiiMM[i]/c.Preparation.SpacingMM
	}
	return newExample(c, points, scan.RadiiMM), nil
}

func ofPhantom(seed uint64) (*example, error) {
	c, err := phantom.Generate(phantom.Options{Kind: phantom.Varied, Seed: seed})
	if err != nil {
		return nil, err
	}
	lumen := c.Seg
	if c.Lumen != nil {
		lumen = c.Lumen
	}
	depth := mask.DistanceTransform(lumen, c.Shape, mask.Cubes)
	var radii []float64
	for _, p := range c.Centerline {
		radii = append(radii, 1+float64(depth[c.Shape.Index(p.Voxel())]))
	}
	return newExample(c, c.Centerline, radii), nil
}

func newExample(c *volume.Case, points []volume.Point, radiiVox []float64) *example {
	e := &example{axis.NewInput(c.Shape, c.Image, mask.Floats(c.Seg)), curve.Of(points), radiiVox, slices.Repeat([]int16{-1}, len(c.Seg))}
	const reach = 6
	box := volume.Shape{2*reach + 1, 2*reach + 1, 2*reach + 1}
	for k, p := range points {
		middle := p.Voxel()
		for j := range box.Len() {
			d := box.Voxel(j)
			v := volume.Voxel{middle[0] + d[0] - reach, middle[1] + d[1] - reach, middle[2] + d[2] - reach}
			if !c.Shape.Contains(v) {
				continue
			}
			at, best := curve.Vec(v.Point()), &e.nearest[c.Shape.Index(v)]
			if *best < 0 || curve.Distance(at, e.axis[k]) < curve.Distance(at, e.axis[*best]) {
				*best = int16(k)
			}
		}
	}
	return e
}

// closeness returns the nearest point of the axis, or -1, and how close a voxel is to that.
func (e *example) closeness(v volume.Voxel) (point int, closeness float64) {
	if !e.Shape.Contains(v) || e.nearest[e.Shape.Index(v)] < 0 {
		return -1, 0
	}
	point = int(e.nearest[e.Shape.Index(v)])
	sigmas := curve.Distance(curve.Vec(v.Point()), e.axis[point]) / (0.8 + 0.12*e.radiiVox[point])
	return point, math.Exp(-sigmas * sigmas / 2)
}

// crop sets one sample of a batch: a cube near the axis under any symmetry, in a random contrast. weights has one for each
// cell, which its heading and radius count by.
func (e *example) crop(random *rand.Rand, side int, input, targets, weights []float32) {
	w := axis.Window{Shape: volume.Shape{side, side, side}, Axes: [3]int(random.Perm(3))}
	near := curve.World(e.axis[random.IntN(len(e.axis))])
	for a := range w.Origin {
		w.Origin[a], w.Flips[a] = int(near[a])-side/4-random.IntN(side/2), random.IntN(2) == 0
	}
	e.Cut(input, w)
	n, gain, shift := w.Shape.Len(), float32(math.Exp(0.2*random.NormFloat64())), float32(0.15*random.NormFloat64())
	for i := range n {
		input[i], input[n+i] = gain*input[i]+shift, gain*input[n+i]
	}

	cells := axis.Cells(w.Shape)
	for i := range cells.Len() {
		cell, nearest, closest := cells.Voxel(i), -1, 0.0
		for k := range axis.CellVoxels {
			point, closeness := e.closeness(w.At(axis.InCell(cell, k)))
			if targets[k*cells.Len()+i] = float32(closeness); closeness > closest {
				nearest, closest = point, closeness
			}
		}
		if weights[i] = float32(closest); nearest < 0 {
			continue
		}
		tangent, seen := curve.World(e.axis.Tangent(nearest, 2)), [3]float64{}
		for own, a := range w.Axes {
			if seen[own] = tangent[a]; w.Flips[own] {
				seen[own] = -tangent[a]
			}
		}
		for k, pair := range axis.HeadingAxes {
			targets[(axis.HeadingAt+k)*cells.Len()+i] = float32(seen[pair[0]] * seen[pair[1]])
		}
		targets[axis.RadiusAt*cells.Len()+i] = float32(math.Log(e.radiiVox[nearest] / axis.TypicalRadiusVox))
	}
}
