// Replaybuffer appends to a ring buffer that the caller made, in place: an append touches one row, however many
// there are.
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

func main() {
	buffer, row := make([]float32, 4*2), make([]float32, 2)
	appender, err := compileAppend(buffer, row)
	if err != nil {
		log.Fatal(err)
	}
	defer appender.Close()

	for i := range 6 {
		row[0], row[1] = float32(i+1), float32(10*(i+1))
		if err := appender.RunAll(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(slices.Collect(slices.Chunk(buffer, len(row))))
	}
	report := appender.Report()
	fmt.Println("state copies:", report.StateCopies)
}

// compileAppend returns a program that writes row over the oldest row of buffer. It uses both slices' own memory.
func compileAppend(buffer, row []float32) (*graph.Program, error) {
	rows := len(buffer) / len(row)
	g := G.NewGraph()
	ring := G.Must(graph.State(g, "buffer", tensor.New(tensor.WithShape(rows, len(row)), tensor.WithBacking(buffer))))
	cursor := G.Must(graph.State(g, "cursor", G.NewI32(0)))
	G.Must(ops.SetRow(ring, cursor, graph.Input(g, "row", tensor.New(tensor.WithBacking(row)))))

	// The cursor is state too, so the host has no index to send. The compiler puts SetRow before this write.
	next := G.Must(ops.Map(graph.Add, cursor, G.NewConstant(int32(1))))
	fits := G.Must(ops.Map(graph.Less, next, G.NewConstant(int32(rows))))
	G.Must(ops.Assign(cursor, G.Must(ops.Select(fits, next, G.NewConstant(int32(0))))))

	return graph.Compile(g)
}
