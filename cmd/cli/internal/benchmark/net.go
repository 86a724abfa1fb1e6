package benchmark

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/ops/expr"
)

// A Pass is the time that a batch takes through a network, and the useful arithmetic done in it.
type Pass struct {
	MS    float64
	FLOPs int
}

// channels is the number in the observations that the peers take.
const channels = 3

func geometryOf(patch [3]int) env.Geometry {
	g := env.Default().Geometry
	g.PatchVox = patch
	return g
}

// Net times a network's actor on a batch: forward, and forward with the gradients of all its weights, the loss
// being the sum of its outputs. The patch is 8³ for small and gru, and else 32³.
func Net(ctx context.Context, name string, batch int, minTime time.Duration, device graph.Device) (forward, both Pass, err error) {
	side := 32
	if name == "small" || name == "gru" {
		side = 8
	}
	patch := [3]int{side, side, side}
	footprint, err := agent.FootprintOf(name, geometryOf(patch))
	if err != nil {
		return forward, both, err
	}
	if err := memory.CheckFits(floatBytes * batch * (channels*side*side*side + footprint.Activations)); err != nil {
		return forward, both, fmt.Errorf("--batch %d with --net %s: %w", batch, name, err)
	}
	network, err := agent.NewNetwork(name, geometryOf(patch), 0)
	if err != nil {
		return forward, both, err
	}
	count, err := networkFLOPs(network, patch, false)
	if err != nil {
		return forward, both, err
	}
	data, random := memory.Dense[float32](batch*channels*side*side*side), rand.New(rand.NewPCG(0, 0))
	for i := range data {
		data[i] = random.Float32()
	}

	s := expr.In(G.NewGraph())
	model := network.Nodes(s.Graph)
	observations := s.Input("observations", tensor.New(tensor.WithShape(batch, channels, side, side, side), tensor.WithBacking(data)))
	out := firstStep(s, network, model, observations)
	loss := s.Wrap(out.Logits).Total()
	if err := s.Err(); err != nil {
		return forward, both, err
	}
	inActor := s.Graph.ExactSubgraphRoots(loss.Node).AllNodes()
	gradients, err := graph.Grad(loss.Node, slices.DeleteFunc(model.Parameters, func(n *G.Node) bool { return !inActor.Contains(n) })...)
	if err != nil {
		return forward, both, err
	}

	forwardSeconds, err := secondsPerRun(ctx, minTime, device, []*G.Node{out.Logits})
	if err != nil {
		return forward, both, err
	}
	bothSeconds, err := secondsPerRun(ctx, minTime, device, append([]*G.Node{loss.Node}, gradients...))
	return Pass{1000 * forwardSeconds, batch * count.forward}, Pass{1000 * bothSeconds, batch * count.forwardBackward}, err
}

// firstStep applies a network as at the beginning of an episode.
func firstStep(s *expr.Scope, network *agent.Network, model *agent.Model, patches expr.X) agent.Outputs {
	in := agent.Inputs{Observation: env.Observation{Array: patches}}
	if size := network.Footprint().State; size > 0 {
		in.State = s.Input("state", tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(patches.Shape()[0], size)))
	}
	return model.Apply(s, in)
}
