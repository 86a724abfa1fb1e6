// Consumer is the program of a module that depends on Clew.
package main

import (
	"context"
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func check[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

// One lane stands still three times, and a state of the caller's adds up what that costs.
func main() {
	device := graph.NewCPU(1)
	defer device.Close()
	rules := env.Default()
	rules.FailureCost = 5
	c := check(phantom.Generate(phantom.Options{Size: 32}))
	e := check(env.New([]*volume.Case{c}, rules, env.Options{Lanes: 1, Device: device}))
	defer e.Close()

	g := G.NewGraph()
	actions := graph.Input(g, "actions", tensor.New(tensor.WithShape(1, 3), tensor.WithBacking([]float32{0.5, 0.5, 0.5})))
	step := check(check(e.Nodes(g)).Step(actions))
	total := []float32{0}
	before := check(graph.State(g, "total", tensor.New(tensor.WithShape(1), tensor.WithBacking(total))))
	after := check(ops.Assign(before, check(ops.Map(graph.Add, before, step.Reward))))

	program := check(graph.Compile(g, graph.On(device), graph.Only(append(step.Writes, after)...)))
	defer program.Close()
	if err := program.Run(context.Background(), 3); err != nil {
		log.Fatal(err)
	}
	fmt.Println("reward:", total[0], "zero moves:", check(e.Endings())[env.ZeroMove], "copies:", program.Report().StateCopies)
}
