package main

import (
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
)

// meanSteps plays a network's likeliest actions in 100 episodes of a cart-pole in plain Go, whose two equations of motion
// are solved together.
func meanSteps(t *testing.T, network *agent.Network) float64 {
	const episodes = 100
	random, states := rand.New(rand.NewPCG(1, 1)), make([]float32, 4*episodes)
	for i := range states {
		states[i] = 0.1*random.Float32() - 0.05
	}
	g := G.NewGraph()
	out, err := network.Nodes(g).Forward(graph.Input(g, "states", tensor.New(tensor.WithShape(episodes, 4), tensor.WithBacking(states))))
	require.NoError(t, err)
	program, err := graph.Compile(g, graph.Only(out.Mean))
	require.NoError(t, err)
	defer program.Close()

	total, over := 0, make([]bool, episodes)
	for range 500 {
		require.NoError(t, program.RunAll())
		for i, action := range graph.DataOf(out.Mean.Value()).([]int32) {
			if over[i] {
				continue
			}
			s := states[4*i:]
			sin, cos := math.Sincos(float64(s[2]))
			a, b, e := 1.1, 0.05*cos, 20*float64(action)-10+0.05*float64(s[3]*s[3])*sin // a·x″ + b·θ″ = e
			c, d, f := cos, 2.0/3, 9.8*sin                                              // c·x″ + d·θ″ = f
			s[0], s[2] = s[0]+0.02*s[1], s[2]+0.02*s[3]
			s[1], s[3] = s[1]+float32(0.02*(e*d-b*f)/(a*d-b*c)), s[3]+float32(0.02*(a*f-e*c)/(a*d-b*c))
			total, over[i] = total+1, max(s[0], -s[0]) > 2.4 || max(s[2], -s[2]) > 0.2094
		}
	}
	return float64(total) / episodes
}

func TestItSolvesTheCartPoleInOneProgram(t *testing.T) {
	learner, err := newLearner(0, nil)
	require.NoError(t, err)
	defer learner.Close()
	network, err := learner.Network()
	require.NoError(t, err)
	assert.Less(t, meanSteps(t, network), 200.0)

	require.NoError(t, learn(t.Context(), io.Discard, learner))
	assert.GreaterOrEqual(t, meanSteps(t, network), 475.0, "the usual mark of a solution")
	rollout, _ := learner.Programs()
	assert.Empty(t, rollout.Report().Fallbacks)
	assert.Zero(t, rollout.Report().StateCopies)
}
