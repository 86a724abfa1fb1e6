package graph_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/clew/clew/graph"
)

// checkRepeatably is rapid.Check with a fixed seed and number of cases, unless -rapid.seed is given.
func checkRepeatably(t *testing.T, checks string, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks} {
			old := flag.Lookup(name).Value.String()
			require.NoError(t, flag.Set(name, value))
			t.Cleanup(func() { require.NoError(t, flag.Set(name, old)) })
		}
	}
	rapid.Check(t, property)
}

func dot(xs, ys []float64) (sum, magnitude float64) {
	for i, x := range xs {
		sum, magnitude = sum+x*ys[i], magnitude+math.Abs(x*ys[i])
	}
	return sum, magnitude
}

// differentiate takes the gradient of a weighted sum of the terms that no other reads. It returns those terms'
// nodes, and the inputs that have a gradient with the cost's slope along the direction of each.
func (s *stockGraph) differentiate() (roots []*G.Node, inputs []*stockTerm, slopes map[*G.Node]float64) {
	var parts, wrt G.Nodes
	slopes = map[*G.Node]float64{}
	for _, t := range s.terms {
		if t.used {
			continue
		}
		if roots = append(roots, t.node); len(t.slopes) == 0 {
			continue
		}
		weights := s.numbers(0.5, 1.5, t.value.shape...)
		parts = append(parts, G.Must(G.Sum(G.Must(G.HadamardProd(t.node, input(s.g, s.dtype, weights))))))
		for x, slope := range t.slopes {
			sum, _ := dot(weights.data, slope.data)
			slopes[x] += sum
		}
	}
	for _, x := range s.inputs {
		if _, ok := slopes[x.node]; ok {
			inputs, wrt = append(inputs, x), append(wrt, x.node)
		}
	}
	if _, err := attempt(func() (G.Nodes, error) { return G.Grad(G.Must(G.ReduceAdd(parts)), wrt...) }); err != nil {
		s.Logf("Gorgonia builds no gradient: %.300v", err)
		return roots, nil, nil
	}
	return roots, inputs, slopes
}

// results runs a program for some nodes and gradients, twice, and returns them in that order.
func (s *stockGraph) results(nodes []*G.Node, inputs []*stockTerm, options ...graph.Option) (results [][]float64) {
	wanted := slices.Clone(nodes)
	for _, x := range inputs {
		wanted = append(wanted, x.node.Deriv())
	}
	p, err := graph.Compile(s.g, append(options, graph.Only(wanted...))...)
	require.NoError(s, err)
	defer p.Close()
	require.NoError(s, p.Run(s.Context(), 2))
	for _, n := range nodes {
		results = append(results, elements(n.Value()))
	}
	for _, x := range inputs {
		gradient, err := x.node.Grad()
		require.NoError(s, err)
		require.Len(s, elements(gradient), len(x.value.data), "the gradient of %d", x.node.ID())
		results = append(results, elements(gradient))
	}
	for _, x := range s.inputs {
		require.Equal(s, x.value.data, elements(x.node.Value()), "the run changed an input")
	}
	return results
}

func (s *stockGraph) requireSameBits(want, got [][]float64) {
	require.Equal(s, -1, firstDifference(slices.Concat(want...), slices.Concat(got...), true))
}

func (s *stockGraph) nodes() (nodes []*G.Node) {
	for _, t := range s.terms {
		nodes = append(nodes, t.node)
	}
	return nodes
}

func TestRandomStockGraphsMatchPlainLoops(t *testing.T) {
	for _, dtype := range floats {
		t.Run(dtype.String(), func(t *testing.T) {
			valueTolerance, slopeTolerance := 1e-11, 1e-6
			if dtype == f32 {
				valueTolerance, slopeTolerance = 2e-4, 2e-4
			}
			graphs, withGradients, ops := 0, 0, map[string]bool{}
			checkRepeatably(t, "300", func(t *rapid.T) {
				s := drawStockGraph(t, dtype)
				roots, inputs, slopes := s.differentiate()

				for i, got := range s.results(s.nodes(), nil) {
					for j, want := range s.terms[i].value.data {
						require.InDelta(t, want, got[j], valueTolerance*max(1, math.Abs(want)), "node %d", s.terms[i].node.ID())
					}
				}
				plain := s.results(roots, inputs, graph.NoFusion(), graph.NoReuse())
				for i, x := range inputs {
					got, magnitude := dot(plain[len(roots)+i], x.slopes[x.node].data)
					require.InDelta(t, slopes[x.node], got, slopeTolerance*max(1, magnitude), "the gradient of %d", x.node.ID())
				}
				for _, option := range []graph.Option{graph.NoFusion(), graph.NoReuse(), nil} {
					s.requireSameBits(plain, s.results(roots, inputs, option))
				}

				if graphs++; inputs != nil {
					withGradients++
					for _, name := range s.ops {
						ops[name] = true
					}
				}
			})
			t.Logf("%d of %d graphs have gradients", withGradients, graphs)
			assert.Greater(t, withGradients, graphs*2/3)
			for _, c := range slices.Concat(stockUnary, stockBinary) {
				assert.Contains(t, ops, c.name)
			}
			assert.Subset(t, ops, []string{
				"ConvType", "BroadcastAdd", "BroadcastHadamardProd", "Mul", "BatchedMatMul", "Sum", "Max", "Mean",
				"SoftMax", "LogSoftMax", "Reshape", "Transpose", "Slice", "Concat",
			})
		})
	}
}

func TestConsumingOrKeepingANodeChangesNoOtherValue(t *testing.T) {
	checkRepeatably(t, "200", func(t *rapid.T) {
		s := drawStockGraph(t, floats[rapid.IntRange(0, 1).Draw(t, "dtype")])
		roots, inputs, _ := s.differentiate()
		before := s.results(roots, inputs)

		// The nodes of the gradient count too.
		all := s.g.AllNodes()
		for range 2 {
			s.requireSameBits(before, s.results(roots, inputs, graph.Keep(all[s.evenly(len(all))])))
		}
		s.requireSameBits(before, s.results(roots, inputs, graph.Keep(s.nodes()...)))

		old := len(s.terms)
		for range 3 {
			s.consume(s.terms[s.evenly(old)])
		}
		// On the TapeMachine, this consumer overwrites what it reads.
		n := all[s.evenly(len(all))]
		consumer := G.Must(G.Add(n, G.NewConstant(valueOf(n.Dtype(), ndarray{nil, []float64{3}}))))
		s.requireSameBits(before, s.results(roots, inputs, graph.Keep(append(s.nodes()[old:], consumer)...)))
	})
}
