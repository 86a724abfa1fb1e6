// Hiddencopy finds a copy of a whole table, and mends it.
//
// The graph overwrites one row of a table, and measures how much that changed the table.
package main

import (
	"fmt"
	"log"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

const rows, width = 10_000, 64

// An update sets table[index] to row, and returns the sum of the changes.
type update func(table, index, row *G.Node) *G.Node

// copying subtracts the table before the write from the table after it, so both must exist at once.
func copying(table, index, row *G.Node) *G.Node {
	after := G.Must(ops.SetRow(table, index, row))
	return G.Must(G.Sum(G.Must(ops.Map(graph.Sub, after, table))))
}

// mended reads only the old row. That needs nothing from the write, so the compiler puts it first.
func mended(table, index, row *G.Node) *G.Node {
	G.Must(ops.SetRow(table, index, row))
	return G.Must(G.Sum(G.Must(ops.Map(graph.Sub, row, G.Must(ops.Take(table, index))))))
}

func main() {
	_, _, err := run(copying, ones())
	fmt.Printf("1. The compiler refuses the copy:\n%v\n\n", err)

	change, plan, err := run(copying, ones(), graph.AllowCopies())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("2. With AllowCopies the change is %v, and Explain shows the price:\n%s\n", change, plan.Summary())

	if change, plan, err = run(mended, ones()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("3. Mended, the change is %v:\n%s", change, plan.Summary())
}

func ones() []float32 { return slices.Repeat([]float32{1}, rows*width) }

// run fills row 7 of the table with threes.
func run(u update, table []float32, options ...graph.Option) (float32, *graph.Explanation, error) {
	g := G.NewGraph()
	change := u(
		G.Must(graph.State(g, "table", tensor.New(tensor.WithShape(rows, width), tensor.WithBacking(table)))),
		graph.Input(g, "index", G.NewI32(7)),
		graph.Input(g, "row", tensor.New(tensor.WithBacking(slices.Repeat([]float32{3}, width)))),
	)
	program, err := graph.Compile(g, options...)
	if err != nil {
		return 0, nil, err
	}
	defer program.Close()
	if err := program.RunAll(); err != nil {
		return 0, nil, err
	}
	return graph.DataOf(change.Value()).(float32), program.Explain(), nil
}
