package env

import (
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops/expr"
)

// An episode is what each lane remembers, besides its masks.
type episode struct {
	caseIndex, reversed, limit, symmetry, goal, otherGoal expr.X // fixed at the start
	position, lastMove, steps, stalled                    expr.X
	best                                                  expr.X // the greatest progress reached
	earned, wallSum, lengthMM                             expr.X
}

// A field is a part of an episode as state. Checkpoints hold its name.
type field struct {
	name  string
	x     *expr.X
	dtype tensor.Dtype
	shape []int // for one lane
}

func (e *episode) fields() []field {
	return []field{
		{"case", &e.caseIndex, tensor.Int32, nil},
		{"reversed", &e.reversed, tensor.Bool, nil},
		{"time limit", &e.limit, tensor.Int32, nil},
		{"goal", &e.goal, tensor.Int32, []int{3}},
		{"other goal", &e.otherGoal, tensor.Int32, []int{3}},
		{"symmetry", &e.symmetry, tensor.Int32, nil},
		{"position", &e.position, tensor.Int32, []int{3}},
		{"last move", &e.lastMove, tensor.Int32, []int{3}},
		{"steps", &e.steps, tensor.Int32, nil},
		{"stalled steps", &e.stalled, tensor.Int32, nil},
		{"best progress", &e.best, tensor.Float32, nil},
		{"return", &e.earned, tensor.Float32, nil},
		{"wall sum", &e.wallSum, tensor.Float32, nil},
		{"length", &e.lengthMM, tensor.Float32, nil},
	}
}
