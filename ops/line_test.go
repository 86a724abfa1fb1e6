package ops_test

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

// roundRatio returns n/d rounded to the nearest integer, a tie to the even one, in exact arithmetic.
func roundRatio(n, d int) int {
	if n < 0 {
		return -roundRatio(-n, d)
	}
	q, twice := n/d, 2*(n%d)
	if twice > d || twice == d && q%2 == 1 {
		q++
	}
	return q
}

func line(starts, moves array, reach, samples, length int) []array {
	lanes := starts.shape[0]
	voxels, counts := filled(i32, []int{lanes, length, 3}, func(int) float64 { return -1 }), zeros(i32, lanes, length)
	for lane := range lanes {
		start, move, m := starts.point(lane), moves.point(lane), 0
		for a := range move {
			move[a] = min(max(move[a], -reach), reach)
			m = max(m, move[a], -move[a])
		}
		first, last, divisor := 1, m, m
		if samples > 0 {
			first, last, divisor = 0, samples-1, samples
		}
		var seen []point
		for k := first; k <= last; k++ {
			var p point
			for a := range p {
				p[a] = roundRatio(start[a]*divisor+move[a]*k, divisor)
			}
			if !slices.Contains(seen, p) {
				seen = append(seen, p)
			}
			at := lane*length + slices.Index(seen, p)
			voxels.setPoint(at, p)
			counts.data[at]++
		}
	}
	return []array{voxels, counts}
}

func lineCases(r source) (cases []opCase) {
	add := func(starts, moves array, reach, samples, length int) {
		cases = append(cases, opCase{
			name: fmt.Sprintf("Line/%d_lanes_reach_%d_samples_%d", starts.shape[0], reach, samples), inputs: []array{starts, moves},
			build:     func(in []*G.Node) []*G.Node { return both(ops.Line(in[0], in[1], reach, samples)) },
			reference: func(in []array) []array { return line(in[0], in[1], reach, samples, length) },
		})
	}
	every := zeros(i32, 11*11*11, 3) // every move, and those that are clamped
	for i, p := range points(cube(11)) {
		every.setPoint(i, point{p[0] - 5, p[1] - 5, p[2] - 5})
	}
	for _, c := range [][2]int{{0, 4}, {1, 1}, {6, 6}, {64, 13}} {
		add(r.ints(-3, 300, every.shape[0], 3), every, 4, c[0], c[1])
	}
	add(r.ints(0, 9, 1, 3), zeros(i32, 1, 3), 1, 0, 1)
	add(r.ints(0, 9, 1, 3), vector(i32, math.MinInt32, 3, math.MaxInt32).reshaped(1, 3), 7, 0, 7)
	add(r.ints(-1e9, 1e9, 9, 3), r.ints(-21, 21, 9, 3), 21, 101, 64)
	add(r.ints(-3, 300, 33, 3), r.ints(-10, 10, 33, 3), 10, 256, 31)
	add(r.ints(-3, 300, 9, 3), r.ints(-99, 99, 9, 3), 70, 0, 70)
	return cases
}
