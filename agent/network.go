package agent

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/ops/expr"
)

// maxWeights bounds a network, so that a slip in the patch size is an error and not an exhausted machine.
const maxWeights = 1 << 28

var errTooSmall = errors.New("its input is too small")

// A Network is an architecture with its weights, for observations of one shape.
type Network struct {
	name         string
	architecture Architecture
	input        env.Space
	parameters   []*parameter
	footprint    Footprint
	hasCritic    bool
}

type parameter struct {
	name  string
	shape []int
	init  Init
	data  []float32
}

// A Footprint counts the float32 values that a network needs.
type Footprint struct {
	Weights int // biases included
	// For one observation: the outputs of all the nodes, which a backward pass holds, and of the widest.
	Activations, Widest int
	// State is what a recurrent network keeps for each lane, and 0 for any other.
	State int
}

// New returns a network with random weights, for an environment of your own.
func New(a Architecture, input env.Space, seed uint64) (*Network, error) {
	n, _, err := measure(a, input)
	if err != nil {
		return nil, fmt.Errorf("the network: %w", err)
	}
	return n.initialised(seed)
}

// NewNetwork returns one of [Networks], with random weights, for a geometry's observations.
func NewNetwork(name string, g env.Geometry, seed uint64) (*Network, error) {
	n, err := layOut(name, g)
	if err != nil {
		return nil, err
	}
	return n.initialised(seed)
}

// FootprintOf measures a network without making it. It returns the errors that NewNetwork would.
func FootprintOf(name string, g env.Geometry) (Footprint, error) {
	n, err := layOut(name, g)
	if err != nil {
		return Footprint{}, err
	}
	return n.footprint, nil
}

func (n *Network) initialised(seed uint64) (*Network, error) {
	if err := memory.CheckFits(4 * n.footprint.Weights); err != nil {
		return nil, fmt.Errorf("there is no room for the network: %w", err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, p := range n.parameters {
		if p.data = memory.Dense[float32](size(p.shape)); p.init != nil {
			p.init(p.data, slices.Clone(p.shape), random)
		}
	}
	return n, nil
}

// layOut returns a registered network whose parameters have shapes and no data.
func layOut(name string, g env.Geometry) (*Network, error) {
	patch := g.PatchVox
	a, err := architectureNamed(name)
	if err != nil {
		return nil, err
	}
	if slices.Min(patch[:]) < 1 || slices.Max(patch[:]) > 1024 {
		return nil, fmt.Errorf("patch_size_vox is %v: each axis must be from 1 to 1024", patch)
	}
	if len(g.Channels) == 0 {
		return nil, errors.New("the geometry has no channels")
	}
	n, action, err := measure(a, g.Space())
	switch {
	case errors.Is(err, errTooSmall):
		return nil, fmt.Errorf("patch_size_vox %v is too small for the network %q", patch, name)
	case err != nil:
		return nil, fmt.Errorf("the network %q: %w", name, err)
	case !slices.Equal(action.Shape(), []int{1, 3}) || action.Node.Dtype() != tensor.Float32:
		return nil, fmt.Errorf("the network %q must give three numbers in [0, 1] as its action, as BetaHead does", name)
	case n.footprint.Weights > maxWeights:
		return nil, fmt.Errorf("patch_size_vox %v gives the network %q %d weights: use a smaller patch", patch, name, n.footprint.Weights)
	}
	n.name = name
	return n, nil
}

// measure builds an architecture for one observation, in a graph that has no values. It also returns the action's node.
func measure(a Architecture, input env.Space) (n *Network, action expr.X, err error) {
	if a == nil || len(input.Array) == 0 || slices.Min(input.Array) < 1 || input.Vector < 0 {
		return nil, action, fmt.Errorf("it needs an architecture and an observation, whose space is %v", input)
	}
	n = &Network{architecture: a, input: env.Space{Array: slices.Clone(input.Array), Vector: input.Vector}}
	b := &Builder{Scope: expr.In(G.NewGraph())}
	blank := func(name string, shape ...int) expr.X {
		return b.Wrap(G.NewTensor(b.Graph, tensor.Float32, len(shape), G.WithShape(shape...), G.WithName(name)))
	}
	b.weight = func(p parameter) expr.X {
		if known := n.parameter(p.name); known == nil {
			n.parameters, n.footprint.Weights = append(n.parameters, &p), n.footprint.Weights+size(p.shape)
		} else if !slices.Equal(known.shape, p.shape) {
			return b.Of(nil, fmt.Errorf("the weight %s is asked for with the shapes %v and %v", p.name, known.shape, p.shape))
		}
		return blank("weight "+p.name, p.shape...)
	}
	in := env.Observation{Array: blank("array", append([]int{1}, input.Array...)...)}
	if input.Vector > 0 {
		in.Vector = blank("vector", 1, input.Vector)
	}
	heads, err := n.build(b, in)
	if err != nil {
		return nil, action, err
	}
	for _, node := range b.Graph.AllNodes() {
		if node.Op() != nil && !node.IsScalar() {
			values := size(node.Shape())
			n.footprint.Activations, n.footprint.Widest = n.footprint.Activations+values, max(n.footprint.Widest, values)
		}
	}
	n.footprint.State, n.hasCritic = b.memory.used, heads.Value.Node != nil
	return n, heads.Policy.Greedy(), b.Err()
}

func (n *Network) build(b *Builder, in env.Observation) (Heads, error) {
	heads, rows := n.architecture(b, in), in.Array.Shape()[0]
	switch value := heads.Value.Node; {
	case b.Err() != nil:
		return heads, b.Err()
	case heads.Policy == nil:
		return heads, errors.New("its heads have no policy")
	case value != nil && (value.Dtype() != tensor.Float32 || !slices.Equal(value.Shape(), []int{rows})):
		return heads, fmt.Errorf("its value is %v of shape %v, want float32 of shape (%d)", value.Dtype(), value.Shape(), rows)
	}
	return heads, nil
}

func (n *Network) parameter(name string) *parameter {
	if i := slices.IndexFunc(n.parameters, func(p *parameter) bool { return p.name == name }); i >= 0 {
		return n.parameters[i]
	}
	return nil
}

// Name returns the name that the architecture is registered under, or "" for a network from [New].
func (n *Network) Name() string { return n.name }

// Footprint returns the network's sizes.
func (n *Network) Footprint() Footprint { return n.footprint }

// HasCritic reports whether the network gives a value.
func (n *Network) HasCritic() bool { return n.hasCritic }

// Weights returns each weight's own memory, by its name. Write to it to load weights from elsewhere.
func (n *Network) Weights() map[string][]float32 {
	weights := map[string][]float32{}
	for _, p := range n.parameters {
		weights[p.name] = p.data
	}
	return weights
}

func size(shape []int) int { return tensor.Shape(shape).TotalSize() }
