package ops_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/philox"
	"github.com/clew/clew/ops"
)

// gammaSample is the method of Marsaglia and Tsang, with no squeeze, on the draws from first on.
func gammaSample(s ops.Stream, step, shape float64, row, first int) float64 {
	d := shape + number(shape < 1) - 1./3
	for draw := first; ; draw++ {
		w := words(s, step, row, draw)
		z := philox.Normal(w[0], w[1])
		v := math.Pow(1+z/math.Sqrt(9*d), 3)
		if v > 0 && math.Log(philox.Open(w[2])) < z*z/2+d-d*v+d*math.Log(v) {
			return d * v * math.Pow(philox.Open(w[3]), number(shape < 1)/shape)
		}
	}
}

func betaCases(r source) (cases []opCase) {
	s := ops.Stream{Seed: 5, ID: 1}
	for _, c := range []struct {
		shape  []int
		lo, hi float64 // of the parameters
		reach  float64 // of x from 1/2
	}{
		{[]int{1, 1}, 0.3, 6, 0.48},
		{[]int{1, 3}, 0.3, 6, 0.48},
		{[]int{7, 3}, 0.3, 6, 0.48},
		{[]int{301, 3}, 0.3, 6, 0.48},
		{[]int{5, 3}, 900, 1000, 0.02}, // sharp, so that large terms cancel
	} {
		shape := c.shape
		alpha, beta := r.uniform(c.lo, c.hi, shape...), r.uniform(c.lo, c.hi, shape...)
		cases = append(cases, opCase{
			name: fmt.Sprint("BetaLogProb/", shape), inputs: []array{alpha, beta, r.uniform(0.5-c.reach, 0.5+c.reach, shape...)},
			gradients: []int{0, 1, 2}, probes: 21, tolerance: 1e-5,
			build: func(in []*G.Node) []*G.Node { return one(ops.BetaLogProb(in[0], in[1], in[2])) },
			reference: func(in []array) []array {
				return []array{mapped(f32, in, func(x []float64) float64 { return distuv.Beta{Alpha: x[0], Beta: x[1]}.LogProb(x[2]) })}
			},
		}, opCase{
			name: fmt.Sprint("BetaEntropy/", shape), inputs: []array{alpha, beta},
			gradients: []int{0, 1}, probes: 21, tolerance: 1e-5,
			build: func(in []*G.Node) []*G.Node { return one(ops.BetaEntropy(in[0], in[1])) },
			reference: func(in []array) []array {
				return []array{mapped(f32, in, func(x []float64) float64 {
					a, b := x[0], x[1]
					return mathext.Lbeta(a, b) - (a-1)*digamma(a) - (b-1)*digamma(b) + (a+b-2)*digamma(a+b)
				})}
			},
		}, opCase{
			name: fmt.Sprint("BetaSample/", shape), inputs: []array{scalar(i64, 11), alpha, beta}, tolerance: 1e-6,
			build: func(in []*G.Node) []*G.Node { return one(ops.BetaSample(s, in[0], in[1], in[2])) },
			reference: func(in []array) []array {
				return []array{filled(f32, shape, func(i int) float64 {
					step, row, first := in[0].data[0], i/shape[1], i%shape[1]*64
					x, y := gammaSample(s, step, in[1].data[i], row, first), gammaSample(s, step, in[2].data[i], row, first+32)
					return min(max(x/(x+y), 0.0001), 0.9999)
				})}
			},
		})
	}
	return append(cases, betaAtTheEnds())
}

// betaAtTheEnds has SciPy's log densities and PyTorch's gradients. Where PyTorch's for x is NaN, it has the limit.
func betaAtTheEnds() opCase {
	rows := [][7]float64{ // alpha, beta, x, the log density, and its three gradients
		{1, 8, 0, 2.07944154, 2.71785714, 0.125, -7},
		{8, 1, 1, 2.07944154, 0.125, 2.71785714, 7},
		{1, 1, 0, 0, 1, 1, 0},
		{1, 1, 1, 0, 1, 1, 0},
		{0.5, 1, 1, -0.69314718, 2, 0.61370564, -0.5},
		{1, 8, 1, -inf, 2.71785714, -inf, -inf},
		{8, 1, 0, -inf, -inf, 2.71785714, inf},
		{2, 3, 0, -inf, -inf, 0.58333333, inf},
		{2, 3, 1, -inf, 1.08333333, -inf, -inf},
		{0.5, 3, 0, inf, -inf, 0.18037231, -inf},
		{3, 0.5, 1, inf, 0.18037231, -inf, inf},
	}
	var columns []array
	for j := range rows[0] {
		columns = append(columns, filled(f32, []int{len(rows)}, func(i int) float64 { return rows[i][j] }))
	}
	return opCase{
		name: "BetaLogProb/at 0 and 1", inputs: columns[:3], tolerance: 1e-6,
		build: func(in []*G.Node) []*G.Node {
			y := must(ops.BetaLogProb(in[0], in[1], in[2]))
			return append([]*G.Node{y}, must(graph.Grad(total(y), in...))...)
		},
		reference: func([]array) []array { return columns[3:] },
	}
}

func betaSamples(t *testing.T, s ops.Stream, alpha, beta float64, shape ...int) []float64 {
	all := func(x float64) array { return filled(f32, shape, func(int) float64 { return x }) }
	return evaluate(t, func(in []*G.Node) []*G.Node {
		return one(ops.BetaSample(s, in[0], in[1], in[2]))
	}, scalar(i64, 0), all(alpha), all(beta))[0].data
}

func TestBetaSampleFollowsTheDistribution(t *testing.T) {
	for i, p := range [][2]float64{{0.002, 0.005}, {0.2, 0.3}, {0.5, 3}, {7, 0.9}, {1, 1}, {1.001, 1.7}, {2, 5}, {300, 40}} {
		t.Run(fmt.Sprint(p), func(t *testing.T) {
			samples := betaSamples(t, ops.Stream{Seed: uint64(i)}, p[0], p[1], 5000, 4)
			requireDistributed(t, samples, distuv.Beta{Alpha: p[0], Beta: p[1]}.CDF, float64(float32(0.0001)), float64(float32(0.9999)))
		})
	}
}

func TestBetaSampleAtExtremes(t *testing.T) {
	for _, bad := range []float64{0, -1, nan, inf} {
		assert.True(t, math.IsNaN(betaSamples(t, ops.Stream{}, bad, 0.5, 1, 1)[0]), "alpha %v", bad)
		assert.True(t, math.IsNaN(betaSamples(t, ops.Stream{}, 2, bad, 1, 1)[0]), "beta %v", bad)
	}
	extremes := []float64{math.SmallestNonzeroFloat32, math.MaxFloat32}
	for _, alpha := range extremes {
		for _, beta := range extremes {
			for _, x := range betaSamples(t, ops.Stream{}, alpha, beta, 20, 1) {
				assert.True(t, 0 < x && x < 1, "Beta(%v, %v) gave %v", alpha, beta, x)
			}
		}
	}
}
