package agent

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// An Architecture builds a network's nodes for a batch of observations. It is called once to find the weights, and then for
// each use, and must ask for the same weights whatever the number of rows.
type Architecture func(b *Builder, in env.Observation) Heads

// Heads are what an architecture ends in.
type Heads struct {
	Policy Distribution
	// Value is the return that the critic expects, as (N). Training needs it. For tracking it may be left zero.
	Value expr.X
}

// A Builder makes the layers of an [Architecture]. A layer's name begins those of its weights, and a name that is used
// again shares them. Shapes and layouts are PyTorch's. An error sticks to the Scope.
type Builder struct {
	*expr.Scope
	weight func(p parameter) expr.X
	memory recurrence
}

// An Init fills a new weight of a shape, which comes as zeros.
type Init func(data []float32, shape []int, random *rand.Rand)

// Orthogonal makes a weight's rows orthogonal and gain long, or its columns if they are fewer.
func Orthogonal(gain float64) Init {
	return func(data []float32, shape []int, random *rand.Rand) { orthogonal(data, shape[0], gain, random) }
}

// Constant fills a weight with one value.
func Constant(value float32) Init {
	return func(data []float32, _ []int, _ *rand.Rand) {
		for i := range data {
			data[i] = value
		}
	}
}

// Weight returns a float32 weight of the network, for a layer of your own. A nil Init leaves it zero.
func (b *Builder) Weight(name string, init Init, shape ...int) expr.X {
	if b.Err() == nil && (len(shape) == 0 || slices.Min(shape) < 1) {
		b.Check(fmt.Errorf("the weight %s would have the shape %v: %w", name, shape, errTooSmall))
	}
	if b.Err() != nil {
		return b.Wrap(nil)
	}
	return b.weight(parameter{name: name, shape: shape, init: init})
}

// policyGain makes a policy start out nearly the same for every observation.
const policyGain = 0.01

// Linear returns x·Wᵀ + bias as (N, out), with W orthogonal and of a gain. The axes of x after the first are flattened.
func (b *Builder) Linear(name string, x expr.X, out int, gain float64) expr.X {
	weight := b.Weight(name+".weight", Orthogonal(gain), out, rowSize(x))
	return b.Of(ops.Dense(x.Node, weight.Node, b.Weight(name+".bias", nil, out).Node))
}

// Dense is Linear with the gain that suits a ReLU.
func (b *Builder) Dense(name string, x expr.X, out int) expr.X {
	return b.Linear(name, x, out, math.Sqrt2)
}

// Conv describes a convolution with a cubic kernel.
type Conv struct {
	Channels, Kernel, Stride, Pad int // a Stride of 0 counts as 1
	NoBias                        bool
}

// Conv3D convolves x, which is (N, channels, D, H, W).
func (b *Builder) Conv3D(name string, x expr.X, c Conv) expr.X {
	switch shape := x.Shape(); {
	case b.Err() != nil:
		return b.Wrap(nil)
	case len(shape) != 5:
		return b.Of(nil, fmt.Errorf("the layer %s takes (N, channels, D, H, W), and not %v", name, shape))
	case slices.Min(shape[2:])+2*c.Pad < c.Kernel:
		return b.Of(nil, fmt.Errorf("the layer %s has a kernel of %d: %w", name, c.Kernel, errTooSmall))
	}
	weight := b.Weight(name+".weight", Orthogonal(math.Sqrt2), c.Channels, x.Shape()[1], c.Kernel, c.Kernel, c.Kernel)
	var bias expr.X
	if !c.NoBias {
		bias = b.Weight(name+".bias", nil, c.Channels)
	}
	stride := max(c.Stride, 1)
	return b.Of(ops.Conv3D(x.Node, weight.Node, bias.Node, [3]int{stride, stride, stride}, [3]int{c.Pad, c.Pad, c.Pad}))
}

// GroupNorm normalises x, which is (N, channels, ...), in groups of channels.
func (b *Builder) GroupNorm(name string, x expr.X, groups int) expr.X {
	channels := 0
	if len(x.Shape()) > 1 {
		channels = x.Shape()[1]
	}
	weight, bias := b.Weight(name+".weight", Constant(1), channels), b.Weight(name+".bias", nil, channels)
	return b.Of(ops.GroupNorm(x.Node, weight.Node, bias.Node, groups, 1e-5))
}

// Join flattens the rows of each part and puts them side by side. It passes over a zero part, such as the vector of an
// observation that has none.
func (b *Builder) Join(parts ...expr.X) expr.X {
	parts = slices.DeleteFunc(slices.Clone(parts), func(x expr.X) bool { return len(x.Shape()) == 0 })
	if len(parts) == 1 {
		return parts[0]
	}
	for i, x := range parts {
		parts[i] = x.Reshape(x.Shape()[0], rowSize(x))
	}
	return b.Concat(1, parts...)
}

// BetaHead ends a policy whose action has so many numbers in [0, 1].
func (b *Builder) BetaHead(name string, x expr.X, numbers int) Beta {
	return NewBeta(b.Linear(name, x, 2*numbers, policyGain))
}

// CategoricalHead ends a policy whose action is one of so many choices.
func (b *Builder) CategoricalHead(name string, x expr.X, choices int) Categorical {
	return NewCategorical(b.Linear(name, x, choices, policyGain))
}

// ValueHead ends a critic.
func (b *Builder) ValueHead(name string, x expr.X) expr.X {
	value := b.Linear(name, x, 1, 1)
	if value.Node == nil {
		return value
	}
	return value.Reshape(value.Shape()[0])
}

// rowSize is 0 after an error.
func rowSize(x expr.X) int {
	if shape := x.Shape(); len(shape) > 1 {
		return size(shape[1:])
	}
	return 0
}
