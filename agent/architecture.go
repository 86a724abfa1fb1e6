package agent

import (
	"fmt"
	"strings"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

// An architecture is a network apart from its weights.
type architecture struct {
	name string
	// trunk is all the layers before the heads, numbered as in a PyTorch nn.Sequential.
	trunk []layer
	// separateCritic gives the value head a trunk of its own.
	separateCritic bool
	// head turns the (N, 6) outputs of the policy head into the parameters of three Beta distributions.
	head func(logits expr.X) (alpha, beta expr.X)
}

var architectures = []architecture{
	{
		name: "small",
		trunk: []layer{
			convolution{out: 16, kernel: 2, stride: 2, bias: true}, activation(graph.ReLU), flatten{},
			dense{128}, activation(graph.ReLU), dense{128}, activation(graph.ReLU),
		},
		head: meanAndConcentration,
	},
	{
		name: "strided",
		trunk: []layer{
			convolution{out: 16, kernel: 3, stride: 2, pad: 1, bias: true}, activation(graph.ReLU),
			convolution{out: 32, kernel: 3, stride: 2, pad: 1, bias: true}, activation(graph.ReLU),
			convolution{out: 64, kernel: 3, stride: 2, pad: 1, bias: true}, activation(graph.ReLU),
			flatten{}, dense{256}, activation(graph.ReLU),
		},
		head: meanAndConcentration,
	},
	{
		name:           "navigator",
		trunk:          append(navigatorBlocks(16, 32, 64), flatten{}, dense{512}, activation(graph.GELU)),
		separateCritic: true,
		head:           softplusPair,
	},
}

func navigatorBlocks(widths ...int) (layers []layer) {
	for _, width := range widths {
		layers = append(layers,
			convolution{out: width, kernel: 3, stride: 1, pad: 1}, groupNorm{groups: width / 2}, activation(graph.GELU),
			convolution{out: width, kernel: 2, stride: 2})
	}
	return layers
}

func architectureNamed(name string) (architecture, error) {
	var names []string
	for _, a := range architectures {
		if a.name == name {
			return a, nil
		}
		names = append(names, a.name)
	}
	return architecture{}, fmt.Errorf("there is no network %q: use one of %s", name, strings.Join(names, ", "))
}

// meanAndConcentration caps the concentration: without the cap, exploration dies early in training.
func meanAndConcentration(logits expr.X) (alpha, beta expr.X) {
	mean := logits.Columns(0, 3).Map(graph.Sigmoid)
	concentration := logits.Columns(3, 6).Clamp(-3, 1).Map(graph.Exp).Mul(12)
	return mean.Mul(concentration).Add(1), mean.RSub(1).Mul(concentration).Add(1)
}

// softplusPair is the head of the published trainer.
func softplusPair(logits expr.X) (alpha, beta expr.X) {
	both := logits.Map(graph.Softplus).Add(1.001).Min(100)
	return both.Columns(0, 3), both.Columns(3, 6)
}
