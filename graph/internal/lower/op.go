package lower

import (
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync/atomic"

	"github.com/chewxy/hm"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// An Op is a graph.Op, which documents its fields.
type Op struct {
	Name  string
	Lower func(b *plan.Builder, in []plan.Value) plan.Value
	Grad  func(i int, in []*G.Node, out, grad *G.Node) (*G.Node, error)
	Fixed []int
}

// Apply makes a node of op, whose shape it finds by lowering op alone.
func Apply(op Op, inputs ...*G.Node) (*G.Node, error) {
	n, err := apply(op, inputs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op.Name, err)
	}
	return n, nil
}

func apply(op Op, inputs []*G.Node) (*G.Node, error) {
	if op.Lower == nil {
		return nil, errors.New("the op has no Lower function")
	}
	if len(inputs) == 0 || slices.Contains(inputs, nil) {
		return nil, errors.New("an input is missing")
	}
	i := slices.IndexFunc(inputs, func(n *G.Node) bool { return n.Graph() != nil })
	if i < 0 {
		return nil, errors.New("no input belongs to a graph")
	}
	g := inputs[i].Graph()
	inputs = slices.Clone(inputs)
	for i, n := range inputs {
		switch {
		case node.IsConstant(n.Op()) && (n.Graph() == nil || n.ID() < 0):
			var err error
			if inputs[i], err = constantIn(g, n.Value()); err != nil {
				return nil, err
			}
		case n.Graph() != g:
			return nil, errors.New("the inputs belong to different graphs")
		case n.Type() == nil:
			return nil, fmt.Errorf("%s is a statement, and has no value", node.Describe(n))
		}
	}

	made := &nodeOp{Op: op, serial: serials.Add(1), inputs: inputs, made: node.Callers()}
	versions := map[*plan.Array]*G.Node{}
	b, result, err := made.trace(func(i int, a *plan.Array) { versions[a] = versionOf(inputs[i]) })
	if err != nil {
		return nil, err
	}
	made.result = plan.Type{Dtype: result.Dtype(), Shape: result.Shape}
	if result.Whole() {
		made.state, made.version = result.Array.Input, versions[result.Array]
	}
	for _, s := range b.Steps {
		for _, a := range s.Writes {
			made.ends = append(made.ends, versions[a])
		}
	}
	made.node = G.NewUniqueNode(
		G.WithType(node.TypeOf(result.Dtype(), result.Shape)), G.WithOp(made), G.WithChildren(inputs), G.In(g),
		G.WithShape(result.Shape...),
	)
	return made.node, nil
}

// constantIn adds a constant to a graph. Gorgonia merges constants that print alike, as 1 and 1.0 do, and
// large tensors that differ only in the middle; a constant that could be lost like that becomes an op on an input.
func constantIn(g *G.ExprGraph, value G.Value) (*G.Node, error) {
	if want, err := node.Bytes(value); err == nil && value.Shape().IsScalar() {
		n := g.AddNode(G.NewConstant(value, G.WithName(fmt.Sprintf("%v(%v)", value.Dtype(), node.DataOf(value)))))
		if got, err := node.Bytes(n.Value()); err == nil && n.Dtype() == value.Dtype() && slices.Equal(got, want) {
			return n, nil
		}
	}
	value = node.Materialized(value)
	return apply(Op{Name: "Const", Lower: func(b *plan.Builder, _ []plan.Value) plan.Value { return b.Constant(value) }},
		[]*G.Node{node.Input(g, "constant", value)})
}

// serials numbers the nodes that Apply makes. Gorgonia merges nodes whose 32-bit hashes and op codes are equal
// without comparing their children, so only a code of its own keeps a node apart.
var serials atomic.Uint32

// A nodeOp is the G.Op of one node.
type nodeOp struct {
	Op
	serial uint32
	inputs []*G.Node
	result plan.Type
	node   *G.Node
	made   node.CallStack

	state   *G.Node   // the input that the result is a version of, if any
	version *G.Node   // the earlier node whose version the result is, if the op only passes it on
	ends    []*G.Node // the versions that the op writes; nil stands for one that it made itself

	seed     bool                // it is the 1 that Grad starts from
	backward bool                // another op's Grad made it
	terms    map[*G.Node]G.Nodes // what SymDiff gave for each gradient of the result
}

var _ G.SDOp = (*nodeOp)(nil)

// trace lowers the op by itself. If each is not nil, it is given the array of each distinct input.
func (op *nodeOp) trace(each func(i int, a *plan.Array)) (b *plan.Builder, result plan.Value, err error) {
	b = plan.NewBuilder()
	b.Node = op.node
	err = plan.Try(func() {
		in := make([]plan.Value, len(op.inputs))
		for i, n := range op.inputs {
			if first := slices.Index(op.inputs, n); first < i {
				in[i] = in[first]
				continue
			}
			a := b.NewArray(n.Dtype(), n.Shape())
			a.Input = stateOf(n)
			in[i] = plan.ViewOf(a, n.Shape())
			if each != nil {
				each(i, a)
			}
		}
		result = op.Lower(b, in)
		b.Check(result.Array != nil, "Lower gave no value")
	})
	return b, result, err
}

func (op *nodeOp) Arity() int { return len(op.inputs) }

func (op *nodeOp) Type() hm.Type {
	var types []hm.Type
	for _, n := range op.inputs {
		types = append(types, node.TypeOf(n.Dtype(), n.Shape()))
	}
	return hm.NewFnType(append(types, node.TypeOf(op.result.Dtype, op.result.Shape))...)
}

func (op *nodeOp) InferShape(...G.DimSizer) (tensor.Shape, error) {
	return slices.Clone(op.result.Shape), nil
}

func (op *nodeOp) ReturnsPtr() bool      { return false }
func (op *nodeOp) CallsExtern() bool     { return false }
func (op *nodeOp) OverwritesInput() int  { return -1 }
func (op *nodeOp) WriteHash(h hash.Hash) { fmt.Fprint(h, op.Name, op.serial) }
func (op *nodeOp) Hashcode() uint32      { return op.serial }
func (op *nodeOp) String() string        { return op.Name }

func (op *nodeOp) DiffWRT(inputs int) []bool {
	differentiable := make([]bool, inputs)
	for i, n := range op.inputs {
		differentiable[i] = (op.Grad != nil || op.backward) && elementwise.KindOf(op.result.Dtype).IsFloat() && elementwise.KindOf(n.Dtype()).IsFloat() &&
			!slices.Contains(op.Fixed, i)
	}
	return differentiable
}

func (op *nodeOp) SymDiff(inputs G.Nodes, output, grad *G.Node) (G.Nodes, error) {
	if op.Grad == nil {
		return nil, fmt.Errorf("%s is part of a gradient, and has none of its own: for a second derivative, use Gorgonia's own ops", op.Name)
	}
	first := len(output.Graph().AllNodes())
	terms, err := op.symDiff(inputs, output, grad)
	for _, n := range output.Graph().AllNodes()[min(first, len(output.Graph().AllNodes())):] {
		if made, ours := n.Op().(*nodeOp); ours {
			made.backward = true
		}
	}
	if op.terms == nil {
		op.terms = map[*G.Node]G.Nodes{}
	}
	op.terms[grad] = terms
	return terms, err
}

func (op *nodeOp) symDiff(inputs G.Nodes, output, grad *G.Node) (G.Nodes, error) {
	// The 1 that G.Grad starts from merges with any constant that prints as 1, whatever its dtype.
	grad, err := conformed(grad, op.result)
	if err != nil {
		return nil, fmt.Errorf("gradient of %s: %w", op.Name, err)
	}
	grads := make(G.Nodes, len(inputs))
	for i, differentiable := range op.DiffWRT(len(inputs)) {
		if !differentiable {
			continue
		}
		if grads[i], err = op.Grad(i, inputs, output, grad); err == nil {
			grads[i], err = conformed(grads[i], plan.Type{Dtype: inputs[i].Dtype(), Shape: inputs[i].Shape()})
		}
		if err != nil {
			return nil, fmt.Errorf("gradient of %s for input %d: %w", op.Name, i, err)
		}
	}
	return grads, nil
}

// conformed gives a gradient its node's dtype and shape: those of Gorgonia's ops can lack axes of length 1.
func conformed(grad *G.Node, t plan.Type) (*G.Node, error) {
	if grad == nil {
		return nil, errors.New("it is nil: list an input that has none in Fixed")
	}
	if grad.Dtype() == t.Dtype && slices.Equal(grad.Shape(), t.Shape) {
		return grad, nil
	}
	return apply(Op{Name: "Reshape", Lower: func(b *plan.Builder, in []plan.Value) plan.Value {
		v := b.Cast(in[0], t.Dtype)
		if v.Size() == 1 {
			return b.Broadcast(b.Reshape(v), t.Shape...)
		}
		return b.Reshape(v, t.Shape...)
	}}, []*G.Node{grad})
}

// Source returns the line that made the node.
func (op *nodeOp) Source() string { return op.made.String() }
