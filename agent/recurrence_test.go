package agent

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
)

func input[T any](s *expr.Scope, data []T, shape ...int) expr.X {
	return s.Input("input", tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data)))
}

// plainGRU is one step of one lane, by the formulas of PyTorch's manual.
func plainGRU(w map[string][]float64, name string, x, h []float64) (next []float64) {
	row := func(of string, v []float64, i int) float64 {
		sum := w[name+".bias_"+of][i]
		for k := range v {
			sum += w[name+".weight_"+of][i*len(v)+k] * v[k]
		}
		return sum
	}
	for i, n := 0, len(h); i < n; i++ {
		r := 1 / (1 + math.Exp(-row("ih", x, i)-row("hh", h, i)))
		z := 1 / (1 + math.Exp(-row("ih", x, n+i)-row("hh", h, n+i)))
		next = append(next, (1-z)*math.Tanh(row("ih", x, 2*n+i)+r*row("hh", h, 2*n+i))+z*h[i])
	}
	return next
}

func widened(values []float32) (wide []float64) {
	for _, v := range values {
		wide = append(wide, float64(v))
	}
	return wide
}

func TestStackedGRUsMatchAPlainLoopAndItsDifferences(t *testing.T) {
	const steps, lanes = 4, 2
	n, err := New(func(b *Builder, in env.Observation) Heads {
		x := b.GRU("upper", b.GRU("lower", in.Array, 2), 3)
		return Heads{NewCategorical(x), x.Sum(1)}
	}, env.Space{Array: []int{3}}, 0)
	require.NoError(t, err)
	require.Equal(t, 5, n.Footprint().State)
	weights := map[string][]float64{}
	for _, p := range n.parameters {
		copy(p.data, formula(p.name, p.shape, 0.9))
		weights[p.name] = widened(p.data)
	}
	xs, first := formula("x", []int{steps * lanes, 3}, 1), formula("state", []int{lanes, 5}, 1)
	fresh := []bool{false, true, false, false, true, false, false, false}
	plain := func() (values, state []float64, loss float64) {
		state = widened(first)
		for row := range steps * lanes {
			h := state[5*(row%lanes):][:5]
			if fresh[row] {
				clear(h)
			}
			copy(h, plainGRU(weights, "lower", widened(xs[3*row:3*row+3]), h[:2]))
			copy(h[2:], plainGRU(weights, "upper", h[:2], h[2:]))
			values = append(values, h[2]+h[3]+h[4])
			loss += values[row] * values[row]
		}
		return values, state, loss
	}

	s := expr.In(G.NewGraph())
	model := n.Nodes(s.Graph)
	out := model.Apply(s, Inputs{env.Observation{Array: input(s, xs, steps*lanes, 3)}, input(s, first, lanes, 5), input(s, fresh, steps*lanes)})
	loss := s.Wrap(out.Value).Square().Total()
	require.NoError(t, s.Err())
	gradients, err := graph.Grad(loss.Node, model.Parameters...)
	require.NoError(t, err)
	got := evaluate(t, append([]*G.Node{out.Value, out.State}, gradients...)...)

	values, state, _ := plain()
	assert.InDeltaSlice(t, values, got[0], 1e-5)
	assert.InDeltaSlice(t, state, got[1], 1e-5)
	for i, p := range n.parameters {
		for k, w := range slices.Clone(weights[p.name]) {
			const h = 1e-6
			lossAt := func(x float64) float64 {
				weights[p.name][k] = x
				_, _, loss := plain()
				return loss
			}
			assert.InDelta(t, (lossAt(w+h)-lossAt(w-h))/(2*h), got[2+i][k], 1e-4, "%s[%d]", p.name, k)
			lossAt(w)
		}
	}
}

func TestAMistakenArchitectureIsNamed(t *testing.T) {
	head := func(b *Builder, x expr.X) Heads { return Heads{Policy: b.CategoricalHead("head", x, 2)} }
	for message, a := range map[string]Architecture{
		"no policy": func(*Builder, env.Observation) Heads { return Heads{} },
		"a is asked for with the shapes [1] and [2]": func(b *Builder, in env.Observation) Heads {
			return head(b, in.Array.Mul(b.Weight("a", nil, 1)).Mul(b.Weight("a", nil, 2)))
		},
		"takes (N, channels, D, H, W)": func(b *Builder, in env.Observation) Heads { return head(b, b.Conv3D("c", in.Array, Conv{})) },
		"a recurrent cell returns": func(b *Builder, in env.Observation) Heads {
			return head(b, b.Recur(in.Array, 3, func(x, _ expr.X) expr.X { return x }))
		},
		"its value is float32 of shape (1, 2)": func(b *Builder, in env.Observation) Heads { return Heads{head(b, in.Array).Policy, in.Array} },
	} {
		_, err := New(a, env.Space{Array: []int{2}}, 0)
		assert.ErrorContains(t, err, message)
	}

	assert.ErrorContains(t, Register("small", small), "taken")
	assert.ErrorContains(t, Register("two words", small), "a name is")
	n, err := NewNetwork("gru", cube(2), 0)
	require.NoError(t, err)
	_, err = forward(n, 1, 1, 3, 2, 2, 2)
	assert.ErrorContains(t, err, "the network is recurrent")
}
