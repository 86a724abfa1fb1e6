package cuda_test

import (
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
)

// The same graph runs on a GPU where the build and the machine have one, and otherwise on the CPU.
func Example() {
	g := G.NewGraph()
	x := graph.Input(g, "x", tensor.New(tensor.WithBacking([]float32{1, 2, 3})))
	squares := G.Must(G.Square(x))

	var options []graph.Option
	if cuda.Count() > 0 {
		device, err := cuda.New(cuda.Options{})
		if err != nil {
			log.Fatal(err)
		}
		defer device.Close()
		options = append(options, graph.On(device))
	}
	program, err := graph.Compile(g, options...)
	if err != nil {
		log.Fatal(err)
	}
	defer program.Close()
	if err := program.RunAll(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.DataOf(squares.Value()))
	// Output: [1 4 9]
}
