package ops_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/philox"
	"github.com/clew/clew/ops"
)

// words returns the Philox block of one draw. The counter's layout is what makes a seed mean the same on
// every device and in every release.
func words(s ops.Stream, step float64, row, draw int) [4]uint32 {
	return philox.Block(s.Seed, [4]uint32{uint32(row), uint32(s.ID)<<24 + uint32(draw), uint32(int64(step)), uint32(int64(step) >> 32)})
}

// permutation builds the whole Feistel network's table, and then leaves out of each cycle what is n or more.
func permutation(s ops.Stream, step float64, n int) []int {
	side := 8
	for side*side < n {
		side *= 2
	}
	table := make([]int, side*side)
	for x := range table {
		left, right := x/side, x%side
		for round := range 6 {
			left, right = right, left^int(words(s, step, right, round)[0]%uint32(side))
		}
		table[x] = left*side + right
	}
	order := slices.Clone(table[:n])
	for i := range order {
		for order[i] >= n {
			order[i] = table[order[i]]
		}
	}
	return order
}

func randomCases(r source) (cases []opCase) {
	s := ops.Stream{Seed: 0x123456789abcdef, ID: 200}
	for i, shape := range [][]int{{1, 1}, {1, 7}, {5, 3}, {1001, 13}} {
		cases = append(cases, opCase{
			name: fmt.Sprint("Uniform/", shape), inputs: []array{scalar(i64, float64(int64(i)<<31+5))},
			build: func(in []*G.Node) []*G.Node { return one(ops.Uniform(s, in[0], shape[0], shape[1])) },
			reference: func(in []array) []array {
				return []array{filled(f32, shape, func(i int) float64 {
					row, column := i/shape[1], i%shape[1]
					return float64(words(s, in[0].data[0], row, column/4)[column%4]>>8) / (1 << 24)
				})}
			},
		})
	}
	for _, n := range []int{1, 7, 64, 65, 1001} {
		cases = append(cases, opCase{
			name: fmt.Sprint("Shuffle/", n), inputs: []array{scalar(i64, 3), r.ints(-1, n, n, 3)},
			build: func(in []*G.Node) []*G.Node { return one(ops.Shuffle(s, in[0], in[1], n)) },
			reference: func(in []array) []array {
				order := permutation(s, in[0].data[0], n)
				return []array{mapped(i32, in[1:], func(x []float64) float64 {
					if x[0] < 0 || int(x[0]) >= n {
						return -1
					}
					return float64(order[int(x[0])])
				})}
			},
		})
	}
	return cases
}

// requireDistributed is the Kolmogorov-Smirnov test at the 0.1% level, over the samples strictly between lo and hi.
func requireDistributed(t *testing.T, samples []float64, cdf func(float64) float64, lo, hi float64) {
	n, distance := float64(len(samples)), 0.0
	for i, x := range slices.Sorted(slices.Values(samples)) {
		require.True(t, lo <= x && x <= hi, "sample %v", x)
		if lo < x {
			distance = max(distance, cdf(x)-float64(i)/n)
		}
		if x < hi {
			distance = max(distance, float64(i+1)/n-cdf(x))
		}
	}
	assert.Less(t, distance, 1.95/math.Sqrt(n))
}

// requireEven is the chi-squared test, at the 0.1% level, that all the counts have one expectation.
func requireEven(t *testing.T, counts []float64, freedom int) {
	want := slices.Repeat([]float64{stat.Mean(counts, nil)}, len(counts))
	assert.Less(t, stat.ChiSquare(counts, want), distuv.ChiSquared{K: float64(freedom)}.Quantile(0.999))
}

func uniform(t *testing.T, s ops.Stream, step float64, rows, columns int) []float64 {
	return evaluate(t, func(in []*G.Node) []*G.Node { return one(ops.Uniform(s, in[0], rows, columns)) }, scalar(i64, step))[0].data
}

func TestUniformIsUniformAndUncorrelated(t *testing.T) {
	const rows, columns = 1000, 10
	x := uniform(t, ops.Stream{}, 0, rows, columns)
	requireDistributed(t, x, distuv.UnitUniform.CDF, 0, 1-0x1p-24)
	for name, y := range map[string][]float64{
		"column":      slices.Concat(x[1:], x[:1]),
		"row":         slices.Concat(x[columns:], x[:columns]),
		"step":        uniform(t, ops.Stream{}, 1, rows, columns),
		"step's high": uniform(t, ops.Stream{}, 1<<32, rows, columns),
		"ID":          uniform(t, ops.Stream{ID: 1}, 0, rows, columns),
		"seed":        uniform(t, ops.Stream{Seed: 1}, 0, rows, columns),
		"seed's high": uniform(t, ops.Stream{Seed: 1 << 32}, 0, rows, columns),
	} {
		assert.InDelta(t, 0, stat.Correlation(x, y, nil), 4/math.Sqrt(rows*columns), "with the next %s", name)
	}
}

func TestNumbersDoNotDependOnTheBatch(t *testing.T) {
	s := ops.Stream{Seed: 9, ID: 2}
	for name, draw := range map[string]func(rows, columns int) []float64{
		"Uniform":    func(rows, columns int) []float64 { return uniform(t, s, 7, rows, columns) },
		"BetaSample": func(rows, columns int) []float64 { return betaSamples(t, s, 0.7, 2, rows, columns) },
	} {
		small, large := draw(2, 3), draw(301, 5)
		assert.Equal(t, slices.Concat(large[:3], large[5:8]), small, name)
	}
	assert.Equal(t, shuffled(t, 100, indices(100))[40:42], shuffled(t, 100, vector(i32, 40, 41)))
}

func shuffled(t *testing.T, n int, items array) []float64 {
	return evaluate(t, func(in []*G.Node) []*G.Node {
		return one(ops.Shuffle(ops.Stream{Seed: 4}, in[0], in[1], n))
	}, scalar(i64, 0), items)[0].data
}

func TestShuffleIsAPermutation(t *testing.T) {
	for _, n := range []int{1, 2, 3, 63, 64, 65, 256, 257, 4097} {
		assert.Equal(t, indices(n).data, slices.Sorted(slices.Values(shuffled(t, n, indices(n)))), "of %d", n)
	}
	got := shuffled(t, math.MaxInt32, vector(i32, 0, math.MaxInt32-1, math.MaxInt32, math.MinInt32))
	assert.GreaterOrEqual(t, min(got[0], got[1]), 0.0)
	assert.Equal(t, []float64{-1, -1}, got[2:])
}

// Where two neighbours go together must be even too, or minibatches would keep company.
func TestShuffleIsNearUniform(t *testing.T) {
	for _, n := range []int{2, 5, 64, 70} {
		g, step := G.NewGraph(), new(G.I64)
		out := must(ops.Shuffle(ops.Stream{Seed: 4}, graph.Input(g, "step", step), graph.Input(g, "items", indices(2).value()), n))
		p := must(graph.Compile(g, graph.On(cpu(t, 1))))
		firsts, pairs := make([]float64, n), make([]float64, n*(n-1))
		for ; int(*step) < max(10*len(pairs), 2000); *step++ {
			require.NoError(t, p.RunAll())
			to := graph.DataOf(out.Value()).([]int32)
			first, gap := int(to[0]), (int(to[1]-to[0])+n)%n
			firsts[first]++
			pairs[first*(n-1)+gap-1]++
		}
		requireEven(t, firsts, n-1)
		requireEven(t, pairs, len(pairs)-1)
	}
}
