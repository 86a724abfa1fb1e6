package expr_test

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

// The length of each row, with one error check at the end.
func Example() {
	s := expr.In(G.NewGraph())
	moves := s.Input("moves", tensor.New(tensor.WithShape(2, 3), tensor.WithBacking([]float32{3, 4, 0, 1, 2, 2})))
	lengths := moves.Square().Sum(1).Map(graph.Sqrt)
	if err := s.Err(); err != nil {
		panic(err)
	}

	program, err := graph.Compile(s.Graph)
	if err != nil {
		panic(err)
	}
	defer program.Close()
	if err := program.RunAll(); err != nil {
		panic(err)
	}
	fmt.Println(graph.DataOf(lengths.Node.Value()))
	// Output: [5 3]
}
