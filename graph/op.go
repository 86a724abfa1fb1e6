package graph

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/lower"
	"github.com/clew/clew/graph/internal/plan"
)

// An Op defines an operation by what it compiles to. Apply makes an ordinary Gorgonia node of it.
type Op struct {
	// Name appears in the node's name and in errors.
	Name string

	// Lower checks the inputs and builds the result from them. It is called for the node's shape, by Compile,
	// and whenever one of Gorgonia's machines runs the node, and must do the same each time.
	Lower func(b *Builder, in []Value) Value

	// Grad returns the gradient with respect to input i, given the gradient of the output. It is asked only
	// about float inputs that are not in Fixed. If it is nil, the op's result counts as a constant,
	// unless another op's Grad applied it: a second derivative through it is then an error.
	Grad func(i int, in []*G.Node, out, grad *G.Node) (*G.Node, error)

	// Fixed lists the inputs that get no gradient.
	Fixed []int
}

// Apply adds op to the graph of its inputs, of which there must be at least one. Every call gives a new node;
// the compiler merges the work of equal ones.
func Apply(op Op, inputs ...*G.Node) (*G.Node, error) {
	inner := lower.Op{Name: op.Name, Grad: op.Grad, Fixed: op.Fixed}
	if op.Lower != nil {
		inner.Lower = func(b *plan.Builder, in []plan.Value) plan.Value { return op.Lower(&Builder{b}, valuesOf(in)).view }
	}
	return lower.Apply(inner, inputs...)
}

// Grad returns the gradient of a scalar cost with respect to each of some inputs. Unlike G.Grad it may be called any
// number of times on one graph, whatever weights and nodes the costs share, and before or after G.Grad.
//
// After a run, the gradients and the cost hold their values. If a program computes one gradient of an input,
// Node.Grad gives it too, as a G.Solver needs. For a solver to descend several costs at once, differentiate their sum.
func Grad(cost *G.Node, inputs ...*G.Node) ([]*G.Node, error) { return lower.Grad(cost, inputs...) }
