package ops_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

// orient is the numbering that the comment of Symmetries gives.
func orient(offset point, symmetry float64) (turned point) {
	if symmetry < 0 || symmetry > 47 {
		return offset
	}
	s := int(symmetry)
	axes := []point{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}[s/8]
	for a, x := range offset {
		if s&(1<<a) != 0 {
			x = -x
		}
		turned[axes[a]] = x
	}
	return turned
}

// everySymmetry goes through the symmetries and the numbers just outside them, again and again.
func everySymmetry(lanes int) array {
	return filled(i32, []int{lanes}, func(i int) float64 { return float64((i+30)%50 - 1) })
}

func orientCases(r source) (cases []opCase) {
	for _, lanes := range []int{1, 3, 151} {
		cases = append(cases, opCase{
			name: fmt.Sprint("Orient/", lanes), inputs: []array{r.ints(-99, 99, lanes, 3), everySymmetry(lanes)},
			build: func(in []*G.Node) []*G.Node { return one(ops.Orient(in[0], in[1])) },
			reference: func(in []array) []array {
				out := zeros(i32, lanes, 3)
				for lane := range lanes {
					out.setPoint(lane, orient(in[0].point(lane), in[1].data[lane]))
				}
				return []array{out}
			},
		})
	}
	return cases
}

func TestSymmetriesAreDistinct(t *testing.T) {
	offsets := filled(i32, []int{ops.Symmetries, 3}, func(i int) float64 { return float64(i%3 + 1) })
	got := evaluate(t, func(in []*G.Node) []*G.Node { return one(ops.Orient(in[0], in[1])) }, offsets, indices(ops.Symmetries))[0]
	distinct := map[point]bool{}
	for s := range ops.Symmetries {
		distinct[got.point(s)] = true
	}
	assert.Len(t, distinct, 48)
	assert.Equal(t, point{1, 2, 3}, got.point(0))
}

func TestInverseOrientUndoesOrient(t *testing.T) {
	offsets := newSource().ints(-99, 99, ops.Symmetries+2, 3)
	got := evaluate(t, func(in []*G.Node) []*G.Node {
		return one(ops.InverseOrient(must(ops.Orient(in[0], in[1])), in[1]))
	}, offsets, indices(ops.Symmetries+2))[0]
	assert.Equal(t, offsets.data, got.data)
}
