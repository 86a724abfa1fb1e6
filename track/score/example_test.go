package score_test

import (
	"fmt"
	"slices"

	"github.com/clew/clew/track/score"
	"github.com/clew/clew/volume"
)

func ExampleMeasure() {
	tube := &volume.Case{
		Shape:      volume.Shape{1, 1, 41},
		Affine:     volume.Identity(),
		Seg:        slices.Repeat([]bool{true}, 41),
		Centerline: []volume.Point{{0, 0, 0}, {0, 0, 40}},
	}
	m := score.Measure(tube, score.Episode{Path: []volume.Point{{0, 0, 0}, {0, 0, 4}, {0, 0, 10}}})
	fmt.Println(m.Success, m.LengthMM, *m.TrackedFraction)
	// Output: false 10 0.25
}
