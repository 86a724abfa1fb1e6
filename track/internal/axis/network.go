package axis

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/files/safetensors"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// The network's channels for a cell: the logit of each voxel's closeness, in C order; the heading, in the order of
// HeadingAxes; and the logarithm of the radius over TypicalRadiusVox.
const (
	CellVoxels = 8
	HeadingAt  = CellVoxels
	RadiusAt   = HeadingAt + len(HeadingAxes)
	Outputs    = RadiusAt + 1
	// Grain divides each side of what the network takes.
	Grain            = 8
	TypicalRadiusVox = 5
)

// HeadingAxes lists the distinct elements of t tᵀ.
var HeadingAxes = [...][2]int{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}

//go:embed weights.safetensors
var builtIn []byte

// A Network holds the weights.
type Network struct {
	Weights []safetensors.Tensor
	// Random makes the weights that are missing. Without it, that is an error.
	Random *rand.Rand
}

// BuiltIn returns the network that comes with Clew.
func BuiltIn() (*Network, error) {
	weights, _, err := safetensors.Read(builtIn)
	return &Network{Weights: weights}, err
}

// Apply takes (N, Inputs, D, H, W) to (N, Outputs, D/2, H/2, W/2), and returns the weights' nodes too. It is a U-Net of three
// levels with residual layers. It has no normalisation, so that a result does not depend on how much is seen at once.
func (n *Network) Apply(s *expr.Scope, x expr.X) (y expr.X, weights []*G.Node) {
	l := layers{Network: n, Scope: s}
	fine := l.residual("fine.0", l.conv("stem", x, 32, 4, 2, 1).Map(graph.ReLU))
	middle := l.residual("middle.1", l.residual("middle.0", l.conv("down.0", fine, 48, 2, 2, 1).Map(graph.ReLU)))
	coarse := l.residual("coarse.1", l.residual("coarse.0", l.conv("down.1", middle, 64, 2, 2, 1).Map(graph.ReLU)))
	middle = l.residual("middle.3", l.residual("middle.2", l.merged("up.1", coarse, middle)))
	fine = l.residual("fine.1", l.merged("up.0", middle, fine))
	return l.conv("head", fine, Outputs, 1, 1, 0.1), l.nodes
}

type layers struct {
	*Network
	*expr.Scope
	nodes []*G.Node
}

func (l *layers) weight(name string, deviation float64, shape ...int) *G.Node {
	i := slices.IndexFunc(l.Weights, func(w safetensors.Tensor) bool { return w.Name == name })
	if i < 0 && l.Random != nil {
		data := make([]float32, tensor.Shape(shape).TotalSize())
		for i := range data {
			data[i] = float32(deviation * l.Random.NormFloat64())
		}
		i, l.Weights = len(l.Weights), append(l.Weights, safetensors.Tensor{Name: name, Shape: shape, Data: data})
	}
	if i < 0 || !slices.Equal(l.Weights[i].Shape, shape) {
		l.Check(fmt.Errorf("the axis network has no weight %s of shape %v", name, shape))
		return nil
	}
	node := l.Input(name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(l.Weights[i].Data))).Node
	l.nodes = append(l.nodes, node)
	return node
}

// conv begins with weights that scale what a ReLU gives by gain.
func (l *layers) conv(name string, x expr.X, channels, kernel, stride int, gain float64) expr.X {
	if l.Err() != nil {
		return x
	}
	in, pad := x.Shape()[1], (kernel-stride)/2
	weight := l.weight(name+".weight", gain*math.Sqrt(2/float64(in*kernel*kernel*kernel)), channels, in, kernel, kernel, kernel)
	return l.Of(ops.Conv3D(x.Node, weight, l.weight(name+".bias", 0, channels), [3]int{stride, stride, stride}, [3]int{pad, pad, pad}))
}

func (l *layers) residual(name string, x expr.X) expr.X {
	if l.Err() != nil {
		return x
	}
	return x.Add(l.conv(name, x, x.Shape()[1], 3, 1, 0.5)).Map(graph.ReLU)
}

// merged adds a level to the one above it, with weights of its own for each of the eight voxels that one becomes.
func (l *layers) merged(name string, below, above expr.X) expr.X {
	if l.Err() != nil {
		return above
	}
	return above.Add(l.Of(unfold(l.conv(name, below, CellVoxels*above.Shape()[1], 1, 1, 0.5).Node))).Map(graph.ReLU)
}

// unfold takes (N, 8 C, D, H, W) to (N, C, 2 D, 2 H, 2 W). It keeps the channels last in memory, as convolutions do.
func unfold(x *G.Node) (*G.Node, error) {
	if x == nil {
		return nil, errors.New("there is nothing to unfold")
	}
	n, c, d, h, w := x.Shape()[0], x.Shape()[1]/CellVoxels, x.Shape()[2], x.Shape()[3], x.Shape()[4]
	shuffle := func(name string, cut, order, result []int) graph.Op {
		return graph.Op{Name: name, Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			moved := b.Transpose(b.Reshape(b.Transpose(in[0], 0, 2, 3, 4, 1), cut...), order...)
			return b.Transpose(b.Reshape(moved, result...), 0, 4, 1, 2, 3)
		}}
	}
	op := shuffle("Unfold", []int{n * d, h, w, 2, 2, 2 * c}, []int{0, 3, 1, 4, 2, 5}, []int{n, 2 * d, 2 * h, 2 * w, c})
	op.Grad = func(_ int, _ []*G.Node, _, grad *G.Node) (*G.Node, error) {
		return graph.Apply(shuffle("Fold", []int{n * d, 2, h, 2, w, 2 * c}, []int{0, 2, 4, 1, 3, 5}, []int{n, d, h, w, CellVoxels * c}), grad)
	}
	return graph.Apply(op, x)
}
