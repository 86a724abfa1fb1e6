package ops_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

func (m *denseMask) draw(cases, centres array, s ops.Spheres) {
	for i := range len(centres.data) / 3 {
		lane, centre := i/centres.shape[1], centres.point(i)
		c := cases.data[lane]
		shape := m.world.shape(c)
		if _, inside := place(shape, centre); !inside {
			continue
		}
		for at := range count(shape) {
			p := point{at / shape[2] / shape[1], at / shape[2] % shape[1], at % shape[2]}
			z, y, x := p[0]-centre[0], p[1]-centre[1], p[2]-centre[2]
			if float64(z*z+y*y+x*x) > s.RadiusVox*s.RadiusVox || m.set[lane][at] {
				continue
			}
			inRegion := s.Region != nil && m.world.inRegion(lane, c, p) != 0
			if inRegion || !s.OnlyInRegion {
				m.set[lane][at] = true
				m.voxels[lane]++
				m.inRegion[lane] += number(inRegion)
			}
		}
	}
}

// drawn returns a mask to read from, and denseDrawn the same for the references.
func (w *world) drawn(cases, centres *G.Node) ops.Mask {
	return must(ops.DrawSpheres(w.emptyMask(cases), cases, centres, ops.Spheres{RadiusVox: 3.5}))
}

func (w *world) denseDrawn(cases, centres array) *denseMask {
	m := w.denseMask(len(cases.data))
	m.draw(cases, centres, ops.Spheres{RadiusVox: 3.5})
	return m
}

func spheresCases(r source) (cases []opCase) {
	w := newWorld(r)
	for _, c := range []struct {
		lanes, centres int
		spheres        ops.Spheres
	}{
		{1, 1, ops.Spheres{}},
		{1, 9, ops.Spheres{RadiusVox: 1}},
		{13, 3, ops.Spheres{RadiusVox: math.Sqrt2, Region: w.regions}},
		{7, 5, ops.Spheres{RadiusVox: 3, Region: w.regions, OnlyInRegion: true}},
		{27, 31, ops.Spheres{RadiusVox: 2.5, Region: w.regions}},
		{3, 3, ops.Spheres{RadiusVox: 4}},
		{3, 2, ops.Spheres{RadiusVox: 9.2, Region: w.regions}},
	} {
		lanes := w.cases(c.lanes)
		centres := w.voxels(r, lanes, c.centres)
		centres.setPoint(0, point{7, 8, 15})
		cases = append(cases, opCase{
			name: fmt.Sprintf("DrawSpheres/%dx%d_radius_%.1f", c.lanes, c.centres, c.spheres.RadiusVox), inputs: []array{lanes, centres},
			runs: 2, // drawing again changes nothing
			build: func(in []*G.Node) []*G.Node {
				return w.contents(must(ops.DrawSpheres(w.emptyMask(in[0]), in[0], in[1], c.spheres)), in[0])
			},
			reference: func(in []array) []array {
				m := w.denseMask(c.lanes)
				m.draw(in[0], in[1], c.spheres)
				return m.contents(in[0])
			},
		})
	}
	return cases
}

func TestLargestSphere(t *testing.T) {
	const radius = 32
	want := 0.0
	for _, p := range points(cube(2*radius + 1)) {
		z, y, x := p[0]-radius, p[1]-radius, p[2]-radius
		want += number(z*z+y*y+x*x <= radius*radius)
	}
	got := evaluate(t, func(in []*G.Node) []*G.Node {
		m := must(must(ops.NewMaskStore([]point{cube(75)}, 1, 1000)).State(in[0].Graph(), "mask"))
		return []*G.Node{must(must(ops.DrawSpheres(m, in[0], in[1], ops.Spheres{RadiusVox: radius})).Counts()).Voxels}
	}, zeros(i32, 1), vector(i32, 33, 39, 39).reshaped(1, 1, 3))
	assert.Equal(t, []float64{want}, got[0].data)
}
