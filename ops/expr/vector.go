package expr

import "github.com/clew/clew/graph"

// Dot returns the dot product of x and y along their last axis.
func (x X) Dot(y X) X { return x.Mul(y).Sum(max(len(x.Shape())-1, 0)) }

// Norm returns the length of x along its last axis.
func (x X) Norm() X { return x.Dot(x).Map(graph.Sqrt) }

// Unit scales x to length 1 along its last axis, and leaves zeros as they are. Integers become float32 first.
func (x X) Unit() X {
	if x.Node != nil && !x.isFloat() {
		x = x.Float()
	}
	const least = 1e-24 // under the root, so that the gradient at 0 is finite
	return x.Div(x.Dot(x).Max(least).Map(graph.Sqrt).Expand(1))
}

// LogSoftmax returns the logarithms of the softmax of x along its last axis.
func (x X) LogSoftmax() X {
	last := max(len(x.Shape())-1, 0)
	shifted := x.Sub(x.Fold(graph.Max, last).Expand(1))
	return shifted.Sub(shifted.Map(graph.Exp).Sum(last).Map(graph.Log).Expand(1))
}

// ArgMax returns, as int32, the first place along the last axis at which x is greatest.
func (x X) ArgMax() X {
	if len(x.Shape()) == 0 {
		return x.Fold(graph.Max, 0) // which is the error
	}
	last := len(x.Shape()) - 1
	n := x.Shape()[last]
	return x.scope.Range(n).Where(x.Equal(x.Fold(graph.Max, last).Expand(1)), n-1).Fold(graph.Min, last)
}
