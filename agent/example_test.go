package agent_test

import (
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
)

func ExampleNetwork() {
	network, err := agent.NewNetwork("small", env.Default().Geometry, 0)
	if err != nil {
		log.Fatal(err)
	}
	g := G.NewGraph()
	blank := tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(1, 3, 8, 8, 8))
	out, err := network.Nodes(g).Forward(graph.Input(g, "observations", blank))
	if err != nil {
		log.Fatal(err)
	}
	alpha := out.Policy.(agent.Beta).Alpha.Node
	program, err := graph.Compile(g, graph.Only(alpha, out.Mean))
	if err != nil {
		log.Fatal(err)
	}
	defer program.Close()
	if err := program.RunAll(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.DataOf(alpha.Value()), graph.DataOf(out.Mean.Value()))
	// Output: [7 7 7] [0.5 0.5 0.5]
}
