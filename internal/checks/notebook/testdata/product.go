package main

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// Run prints the sum of a product of two matrices of ones, which takes the assembly kernels.
func Run() {
	g := G.NewGraph()
	ones := graph.Input(g, "ones", tensor.Ones(tensor.Float32, 32, 32))
	sum := G.Must(G.Sum(G.Must(G.Mul(ones, ones))))
	program, err := graph.Compile(g, graph.Only(sum))
	if err == nil {
		err = program.RunAll()
	}
	fmt.Println("sum", sum.Value(), err)
}
