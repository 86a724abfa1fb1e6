package expr

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

// matrix returns [[1 2 3] [4 5 6]] in a new scope.
func matrix() X {
	return In(G.NewGraph()).Input("x", tensor.New(tensor.WithShape(2, 3), tensor.WithBacking([]float32{1, 2, 3, 4, 5, 6})))
}

func value(t *testing.T, x X) any {
	require.NoError(t, x.scope.Err())
	program, err := graph.Compile(x.scope.Graph, graph.Only(x.Node))
	require.NoError(t, err)
	defer program.Close()
	require.NoError(t, program.RunAll())
	return graph.DataOf(x.Node.Value())
}

func TestFormulas(t *testing.T) {
	for name, c := range map[string]struct {
		formula func(x X) X
		want    any
	}{
		"arithmetic": {func(x X) X { return x.Square().Sub(x).Div(2).Add(0.5).RSub(10) }, []float32{9.5, 8.5, 6.5, 3.5, -0.5, -5.5}},
		"1 and 1.0":  {func(x X) X { return x.Add(1).Int().Add(1).Mod(3) }, []int32{0, 1, 2, 0, 1, 2}},
		"clamp":      {func(x X) X { return x.Clamp(2, 4) }, []float32{2, 2, 3, 4, 4, 4}},
		"where":      {func(x X) X { return x.Where(x.AtLeast(2).And(x.Less(4)).Or(x.Greater(5)), 0) }, []float32{0, 2, 3, 0, 0, 6}},
		"masked":     {func(x X) X { return x.MaskedFill(x.AtMost(4).Not().Or(x.Equal(1)), -1) }, []float32{-1, 2, 3, 4, -1, -1}},
		"stack":      {func(x X) X { return x.scope.Stack(x.Column(2), x.Sum(1)) }, []float32{3, 6, 6, 15}},
		"fold":       {func(x X) X { return x.Fold(graph.Max, 1).Expand(1).Broadcast(2, 2) }, []float32{3, 3, 6, 6}},
		"take":       {func(x X) X { return x.Take(x.Column(0).Less(2).Int()) }, []float32{4, 5, 6, 1, 2, 3}},
		"mean":       {X.Mean, float32(3.5)},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, value(t, c.formula(matrix()))) })
	}
}

func TestGradientsPassThroughShapes(t *testing.T) {
	x := matrix()
	loss := x.Column(1).Square().Total().Add(x.Columns(0, 2).Sum(0).Mean()).Add(x.Column(2).Total())
	require.NoError(t, x.scope.Err())
	gradients, err := G.Grad(loss.Node, x.Node)
	require.NoError(t, err)
	assert.Equal(t, []float32{0.5, 4.5, 1, 0.5, 10.5, 1}, value(t, x.scope.Wrap(gradients[0])))
}

func TestAxesOfLengthOneAreKept(t *testing.T) {
	row := matrix().Reshape(1, 6)
	assert.Equal(t, []int{1, 1}, row.Columns(2, 3).Shape())
	assert.Equal(t, []int{1}, row.Column(2).Shape())
	assert.Equal(t, []int{1, 1, 1}, row.Sum(1).Expand(2).Shape())
}

func TestTheFirstErrorSticks(t *testing.T) {
	x := matrix()
	bad := x.Add("one")
	x.scope.Check(errors.New("later"))
	for _, y := range []X{
		bad.RSub(1), bad.Column(0), bad.Expand(1), bad.Mean(), bad.Int(), bad.Take(bad), bad.Assign(1), x.MaskedFill(bad, 0),
		x.scope.Stack(bad), x.Add(1),
	} {
		assert.Nil(t, y.Node)
	}
	assert.EqualError(t, x.scope.Err(), "string is not an operand")
}
