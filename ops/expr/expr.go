package expr

import (
	"errors"
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

// A Scope builds nodes in one graph.
type Scope struct {
	Graph *G.ExprGraph
	err   error
}

// An X is a node in a scope. Its Node is nil after an error. The zero X stands for no node, and has no methods but Shape.
type X struct {
	Node  *G.Node
	scope *Scope
}

// An Operand is an X or a *G.Node, or an int or float64 that takes the dtype of the X it is used with.
type Operand any

// In returns a scope for g.
func In(g *G.ExprGraph) *Scope { return &Scope{Graph: g} }

// Err returns the first error.
func (s *Scope) Err() error { return s.err }

// Check records an error, unless there already is one.
func (s *Scope) Check(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Of takes what an op's constructor returns.
func (s *Scope) Of(n *G.Node, err error) X {
	if s.Check(err); n == nil {
		s.Check(errors.New("a node is missing"))
	}
	if s.err != nil {
		n = nil
	}
	return X{n, s}
}

// Wrap takes a node.
func (s *Scope) Wrap(n *G.Node) X { return s.Of(n, nil) }

// Input adds an input that shares value's memory.
func (s *Scope) Input(name string, value G.Value) X { return s.Wrap(graph.Input(s.Graph, name, value)) }

// State adds a state that shares value's memory, and returns its first version.
func (s *Scope) State(name string, value G.Value) X { return s.Of(graph.State(s.Graph, name, value)) }

// Number returns a scalar constant.
func (s *Scope) Number(dtype tensor.Dtype, x float64) X {
	var value any = x
	switch dtype {
	case tensor.Float32:
		value = float32(x)
	case tensor.Int32:
		value = int32(x)
	case tensor.Int64:
		value = int64(x)
	case tensor.Bool:
		value = x != 0
	}
	// Gorgonia merges constants by name, and by default 1 and 1.0 have the same one.
	return s.Wrap(s.Graph.AddNode(G.NewConstant(value, G.WithName(fmt.Sprintf("%T(%[1]v)", value)))))
}

// Range returns 0 to n-1 as int32.
func (s *Scope) Range(n int) X {
	if n < 1 {
		return s.Of(nil, fmt.Errorf("a range of %d numbers is empty", n))
	}
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return s.Input("range", tensor.New(tensor.WithShape(n), tensor.WithBacking(numbers)))
}

// Scope returns the scope that x was made in.
func (x X) Scope() *Scope { return x.scope }

func (x X) isFloat() bool {
	return x.Node.Dtype() == tensor.Float32 || x.Node.Dtype() == tensor.Float64
}

// Nodes returns the node of each X.
func Nodes(xs ...X) []*G.Node {
	nodes := make([]*G.Node, len(xs))
	for i, x := range xs {
		nodes[i] = x.Node
	}
	return nodes
}

// operand gives a number the dtype of x.
func (x X) operand(o Operand) X {
	if x.Node == nil {
		return x
	}
	switch o := o.(type) {
	case X:
		return x.scope.Wrap(o.Node)
	case *G.Node:
		return x.scope.Wrap(o)
	case int:
		return x.scope.Number(x.Node.Dtype(), float64(o))
	case float64:
		return x.scope.Number(x.Node.Dtype(), o)
	}
	return x.scope.Of(nil, fmt.Errorf("%T is not an operand", o))
}

// Map applies an elementwise function to x and the other operands.
func (x X) Map(fn graph.Fn, others ...Operand) X {
	nodes := []*G.Node{x.Node}
	for _, o := range others {
		nodes = append(nodes, x.operand(o).Node)
	}
	return x.scope.Of(ops.Map(fn, nodes...))
}

// Add returns x + y.
func (x X) Add(y Operand) X { return x.Map(graph.Add, y) }

// Sub returns x - y.
func (x X) Sub(y Operand) X { return x.Map(graph.Sub, y) }

// Mul returns x · y.
func (x X) Mul(y Operand) X { return x.Map(graph.Mul, y) }

// Div returns x / y.
func (x X) Div(y Operand) X { return x.Map(graph.Div, y) }

// Mod returns the remainder of integer division.
func (x X) Mod(y Operand) X { return x.Sub(x.Div(y).Mul(y)) }

// RSub returns y - x.
func (x X) RSub(y Operand) X { return x.operand(y).Sub(x) }

// Square returns x².
func (x X) Square() X { return x.Mul(x) }

// Min returns the lesser of x and y.
func (x X) Min(y Operand) X { return x.Map(graph.Min, y) }

// Max returns the greater of x and y.
func (x X) Max(y Operand) X { return x.Map(graph.Max, y) }

// Clamp limits x to [lo, hi].
func (x X) Clamp(lo, hi Operand) X { return x.Max(lo).Min(hi) }

// Less returns x < y.
func (x X) Less(y Operand) X { return x.Map(graph.Less, y) }

// AtMost returns x ≤ y.
func (x X) AtMost(y Operand) X { return x.Map(graph.LessEqual, y) }

// Greater returns x > y.
func (x X) Greater(y Operand) X { return x.operand(y).Less(x) }

// AtLeast returns x ≥ y.
func (x X) AtLeast(y Operand) X { return x.operand(y).AtMost(x) }

// Equal returns x = y.
func (x X) Equal(y Operand) X { return x.Map(graph.Equal, y) }

// Not negates a condition.
func (x X) Not() X { return x.Map(graph.Not) }

// And returns whether both conditions hold.
func (x X) And(y X) X { return x.Map(graph.And, y) }

// Or returns whether either condition holds.
func (x X) Or(y X) X { return x.Map(graph.Or, y) }

// Where returns x where the condition holds, and otherwise elsewhere.
func (x X) Where(condition X, otherwise Operand) X {
	return x.scope.Of(ops.Select(condition.Node, x.Node, x.operand(otherwise).Node))
}

// MaskedFill returns x where the condition fails, and instead where it holds.
func (x X) MaskedFill(condition X, instead Operand) X { return x.operand(instead).Where(condition, x) }

// Cast converts x to a dtype.
func (x X) Cast(dtype tensor.Dtype) X { return x.scope.Of(ops.Cast(x.Node, dtype)) }

// Float converts x to float32.
func (x X) Float() X { return x.Cast(tensor.Float32) }

// Int converts x to int32.
func (x X) Int() X { return x.Cast(tensor.Int32) }

// Take returns the rows of x at the indices.
func (x X) Take(indices X) X { return x.scope.Of(ops.Take(x.Node, indices.Node)) }

// Assign overwrites the state x and returns its next version.
func (x X) Assign(v Operand) X { return x.scope.Of(ops.Assign(x.Node, x.operand(v).Node)) }
