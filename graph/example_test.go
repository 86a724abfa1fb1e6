package graph_test

import (
	"context"
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// A program takes the place of a TapeMachine. This one fits a line.
func Example() {
	g := G.NewGraph()
	x := graph.Input(g, "x", tensor.New(tensor.WithShape(3, 2), tensor.WithBacking([]float32{0, 1, 1, 1, 2, 1})))
	y := graph.Input(g, "y", tensor.New(tensor.WithBacking([]float32{1, 3, 5})))
	w := G.NewVector(g, tensor.Float32, G.WithShape(2), G.WithName("w"), G.WithInit(G.Zeroes()))
	cost := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(G.Must(G.Mul(x, w)), y))))))
	if _, err := graph.Grad(cost, w); err != nil {
		log.Fatal(err)
	}

	program, err := graph.Compile(g)
	if err != nil {
		log.Fatal(err)
	}
	defer program.Close()

	solver := G.NewVanillaSolver(G.WithLearnRate(0.2))
	for range 200 {
		if err := program.RunAll(); err != nil {
			log.Fatal(err)
		}
		if err := solver.Step([]G.ValueGrad{w}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("slope and intercept: %.2f\n", graph.DataOf(w.Value()))
	// Output: slope and intercept: [2.00 1.00]
}

// tallyKernel adds 1 to the bin of each sample, in place.
type tallyKernel struct{}

func (tallyKernel) CPU(args graph.Args) []graph.Task {
	samples, bins := graph.Data[int32](args.In[0]), graph.Data[int32](args.State[0])
	// Samples can share a bin, so they are not independent items.
	return []graph.Task{{Items: 1, Run: func([]float32, int, int) {
		for _, sample := range samples {
			bins[sample]++
		}
	}}}
}

// An op with a kernel of its own, which writes a state.
func ExampleApply() {
	tally := graph.Op{Name: "Tally", Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
		b.Expect("bins", in[0], tensor.Int32, -1)
		b.Expect("samples", in[1], tensor.Int32, -1)
		return b.Call(graph.Call{Kernel: tallyKernel{}, State: in[:1], In: in[1:]})[0]
	}}

	g := G.NewGraph()
	histogram := make([]int32, 4)
	bins := G.Must(graph.State(g, "bins", tensor.New(tensor.WithBacking(histogram))))
	samples := graph.Input(g, "samples", tensor.New(tensor.WithBacking([]int32{0, 2, 2, 3, 2})))
	G.Must(graph.Apply(tally, bins, samples))

	program, err := graph.Compile(g)
	if err != nil {
		log.Fatal(err)
	}
	defer program.Close()
	if err := program.Run(context.Background(), 10); err != nil {
		log.Fatal(err)
	}
	report := program.Report()
	fmt.Println(histogram)
	fmt.Println("launches:", report.Launches, "copies:", report.StateCopies, "arena bytes:", report.ArenaBytes)
	// Output:
	// [10 0 30 10]
	// launches: 1 copies: 0 arena bytes: 0
}
