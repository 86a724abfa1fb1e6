package main

import (
	"fmt"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

// aheadVox is how far the teacher looks along the centreline, from its point nearest to the agent.
const aheadVox = 3

// A teacher knows the right move from every voxel of each mask.
type teacher struct {
	points  []float32    // (n, 3): all the centrelines, a voxel apart, with aheadVox more of each end
	nearest *ops.Volumes // each voxel's row of points
	ends    []int32      // (cases, 3)
}

func newTeacher(cases []*volume.Case) (_ *teacher, err error) {
	t, shapes, nearest := new(teacher), make([][3]int, len(cases)), make([][]float32, len(cases))
	for k, c := range cases {
		if c.Centerline == nil {
			return nil, fmt.Errorf("case %s has no centreline to imitate", c.Name)
		}
		line, first := curve.Of(c.Centerline).Resampled(1), len(t.points)/3+aheadVox
		for i := -aheadVox; i < len(line)+aheadVox; i++ {
			p := line[min(max(i, 0), len(line)-1)]
			t.points = append(t.points, float32(p.X), float32(p.Y), float32(p.Z))
		}
		t.ends = append(t.ends, int32(c.End[0]), int32(c.End[1]), int32(c.End[2]))
		shapes[k], nearest[k] = c.Shape, slices.Repeat([]float32{float32(first)}, len(c.Seg))
		parallel.Ranges(len(c.Seg), func(lo, hi int) {
			for i := lo; i < hi; i++ {
				if c.Seg[i] {
					row, _ := line.Nearest(curve.Vec(c.Shape.Voxel(i).Point()))
					nearest[k][i] += float32(row)
				}
			}
		})
	}
	t.nearest, err = ops.NewVolumes(shapes, nearest)
	return t, err
}

// wants returns the (N, 3) offsets that the lanes should have moved by, along the axes of their patches.
func (t *teacher) wants(s *expr.Scope, m env.Move, symmetries expr.X) expr.X {
	const partsOfVoxel = 64 // Seen turns whole numbers
	table := func(name string, data any, values int) expr.X {
		return s.Input(name, tensor.New(tensor.WithShape(values/3, 3), tensor.WithBacking(data)))
	}
	toEnd := table("ends", t.ends, len(t.ends)).Take(s.Wrap(m.Cases)).Equal(s.Wrap(m.Goal)).Fold(graph.And, 1)
	row := s.Of(ops.Gather(t.nearest, m.Cases, m.From)).Int()
	target := table("centrelines", t.points, len(t.points)).Take(row.Add(aheadVox).Where(toEnd, row.Sub(aheadVox)))
	offsets := target.Sub(s.Wrap(m.From).Float()).Mul(partsOfVoxel).Int()
	return env.Lanes{Symmetries: symmetries}.Seen(offsets).Float().Div(partsOfVoxel)
}
