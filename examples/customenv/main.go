// Customenv adds a reward term and an observation channel to the environment.
//
// Both come from a map of hazard, which here grows along x: a move costs the hazard where it lands, and the agent
// sees the map as a fourth channel.
package main

import (
	"fmt"
	"log"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

const sideVox, lanes = 40, 2

func main() {
	step, observation, err := takeStep()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("observation:", observation.Shape())
	fmt.Println("positions:  ", graph.DataOf(step.Position.Value()))
	fmt.Println("hazard term:", graph.DataOf(step.Terms["hazard"].Value()))
	fmt.Println("reward:     ", graph.DataOf(step.Reward.Value()))
}

// hazardMap returns x/sideVox for every voxel of one case.
func hazardMap() (*ops.Volumes, error) {
	values := make([]float32, sideVox*sideVox*sideVox)
	for i := range values {
		values[i] = float32(i%sideVox) / sideVox
	}
	return ops.NewVolumes([][3]int{{sideVox, sideVox, sideVox}}, [][]float32{values})
}

// hazardTerm charges each lane the hazard where it lands. It also suits train.Config.Terms.
func hazardTerm(hazard *ops.Volumes) env.Term {
	return env.Term{Name: "hazard", Value: func(m env.Move) (*G.Node, error) {
		landing, err := ops.Gather(hazard, m.Cases, m.To)
		if err != nil {
			return nil, err
		}
		return G.Neg(landing)
	}}
}

// observe gathers the environment's channels and the hazard together, as (N, 4, D, H, W).
func observe(e *env.Env, glimpse env.Glimpse, hazard *ops.Volumes) (*G.Node, error) {
	channels, err := e.Channels(glimpse, env.Scaling{})
	if err != nil {
		return nil, err
	}
	return ops.GatherPatch(e.Window(glimpse), append(channels, ops.Channel{Volumes: hazard})...)
}

// takeStep moves two lanes from the tube's start, a voxel each way along x. The nodes it returns hold their values.
func takeStep() (step *env.Step, observation *G.Node, _ error) {
	c, err := phantom.Generate(phantom.Options{Size: sideVox})
	if err != nil {
		return nil, nil, err
	}
	hazard, err := hazardMap()
	if err != nil {
		return nil, nil, err
	}

	// The environment and the program share the lanes' state, so they share a device.
	device := graph.NewCPU(1)
	defer device.Close()
	e, err := env.New([]*volume.Case{c}, env.Default(), env.Options{Lanes: lanes, Device: device, Terms: []env.Term{hazardTerm(hazard)}})
	if err != nil {
		return nil, nil, err
	}
	defer e.Close()
	if err := e.Reset(env.Start{Voxel: c.Start}, env.Start{Voxel: c.Start}); err != nil {
		return nil, nil, err
	}

	g := G.NewGraph()
	batch, err := e.Nodes(g)
	if err != nil {
		return nil, nil, err
	}
	// An action is (z, y, x), and 0.5 stays still along its axis.
	actions := tensor.New(tensor.WithShape(lanes, 3), tensor.WithBacking([]float32{0.5, 0.5, 0.375, 0.5, 0.5, 0.625}))
	if step, err = batch.Step(graph.Input(g, "actions", actions)); err != nil {
		return nil, nil, err
	}
	if observation, err = observe(e, step.Final, hazard); err != nil {
		return nil, nil, err
	}

	results := slices.Concat([]*G.Node{observation, step.Position, step.Reward}, slices.Collect(maps.Values(step.Terms)))
	program, err := graph.Compile(g, graph.On(device), graph.Only(results...))
	if err != nil {
		return nil, nil, err
	}
	defer program.Close()
	return step, observation, program.RunAll()
}
