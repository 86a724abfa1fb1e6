package agent

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/memory"
)

// maxWeights bounds a network, so that a slip in the patch size is an error and not an exhausted machine.
const maxWeights = 1 << 28

// A Network is a policy and a value function of an observation.
type Network struct {
	architecture architecture
	input        [4]int // channels, then the patch
	// The actor ends in the policy head. The critic ends in the value head, and starts from the observation or,
	// if the trunk is shared, from the actor's last hidden layer.
	actor, critic []module
	parameters    []*parameter
	footprint     Footprint
}

// A module is a layer with its parameters, either of which may be nil.
type module struct {
	layer        layer
	weight, bias *parameter
	gain         float64 // of the weight's initial value
}

type parameter struct {
	name  string
	shape []int
	data  []float32
}

// NewNetwork returns the network "small", "strided" or "navigator" for a geometry's observations, with orthogonal random
// weights and a policy that starts out nearly the same for every observation.
func NewNetwork(name string, g env.Geometry, seed uint64) (*Network, error) {
	n, err := layOut(name, g)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, p := range n.parameters {
		p.data = memory.Dense[float32](size(p.shape))
	}
	for _, m := range slices.Concat(n.actor, n.critic) {
		if _, isNorm := m.layer.(groupNorm); isNorm {
			for i := range m.weight.data {
				m.weight.data[i] = 1
			}
		} else if m.weight != nil {
			orthogonal(m.weight.data, m.weight.shape[0], m.gain, random)
		}
	}
	return n, nil
}

// layOut returns a network whose parameters have shapes and no data.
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
	n := &Network{architecture: a, input: inputOf(g)}
	observation := n.input[:]
	n.actor = n.stack("actor", observation, append(slices.Clip(a.trunk), dense{6}), 0.01)
	if a.separateCritic {
		n.critic = n.stack("critic", observation, append(slices.Clip(a.trunk), dense{1}), 1)
	} else {
		n.critic = n.stack("critic", n.actor[len(a.trunk)].weight.shape[1:], []layer{dense{1}}, 1)
	}

	for _, p := range n.parameters {
		if size(p.shape) == 0 {
			return nil, fmt.Errorf("patch_size_vox %v is too small for the network %q", patch, name)
		}
		n.footprint.Weights += size(p.shape)
	}
	if total := n.footprint.Weights; total > maxWeights {
		return nil, fmt.Errorf("patch_size_vox %v gives the network %q %d weights: use a smaller patch", patch, name, total)
	}
	return n, nil
}

func inputOf(g env.Geometry) [4]int {
	return [4]int{len(g.Channels), g.PatchVox[0], g.PatchVox[1], g.PatchVox[2]}
}

func (n *Network) stack(prefix string, shape []int, layers []layer, headGain float64) []module {
	modules := make([]module, len(layers))
	for i, l := range layers {
		add := func(role string, shape []int) *parameter {
			if shape == nil {
				return nil
			}
			p := &parameter{name: fmt.Sprintf("%s.%d.%s", prefix, i, role), shape: shape}
			n.parameters = append(n.parameters, p)
			return p
		}
		out, weight, bias := l.shapes(shape)
		modules[i], shape = module{l, add("weight", weight), add("bias", bias), math.Sqrt2}, out
		if l != (flatten{}) {
			n.footprint.Activations += size(out)
			n.footprint.Widest = max(n.footprint.Widest, size(out))
		}
	}
	modules[len(modules)-1].gain = headGain
	return modules
}

// Name returns the name of the network's architecture.
func (n *Network) Name() string { return n.architecture.name }
