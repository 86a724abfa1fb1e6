// Customop defines an op with a gradient, a CPU kernel and a CUDA kernel. It runs on a GPU if the build has one.
package main

import (
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
)

func main() {
	device, err := openDevice()
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()

	rewards := tensor.New(tensor.WithShape(3, 2), tensor.WithBacking([]float32{1, 0, 1, 0, 1, 8}))
	returns, gradient, err := returnsOn(device, rewards, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("on %v\nrewards:\n%v\nreturns:\n%v\ngradient of their sum:\n%v", device, rewards, returns, gradient)
}

func openDevice() (graph.Device, error) {
	if cuda.Count() > 0 {
		return cuda.New(cuda.Options{})
	}
	return graph.NewCPU(0), nil
}

// returnsOn computes the returns of rewards, which are (steps, lanes), and the gradient of their sum.
func returnsOn(device graph.Device, rewards *tensor.Dense, gamma float32) (returns, gradient G.Value, _ error) {
	g := G.NewGraph()
	x := graph.Input(g, "rewards", rewards)
	sums, err := discount(x, gamma, true)
	if err != nil {
		return nil, nil, err
	}
	gradients, err := graph.Grad(G.Must(G.Sum(sums)), x)
	if err != nil {
		return nil, nil, err
	}

	program, err := graph.Compile(g, graph.On(device), graph.Only(sums, gradients[0]))
	if err != nil {
		return nil, nil, err
	}
	defer program.Close()
	if err := program.RunAll(); err != nil {
		return nil, nil, err
	}
	return sums.Value(), gradients[0].Value(), nil
}
