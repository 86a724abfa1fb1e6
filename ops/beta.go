package ops

import (
	_ "embed"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
	"github.com/clew/clew/internal/simd/philox"
)

//go:embed ptx/beta.ptx
var betaPTX string

// betaMargin keeps samples off 0 and 1, where the log density is seldom finite.
const betaMargin = 1e-4

// betaAttempts bounds the rejection loop of one gamma draw. Each attempt succeeds over 95% of the time.
const betaAttempts = 32

// betaFormula lowers a formula of alpha, beta and any further float32 values of their shape. It works in
// float64, because its terms grow as alpha·log(alpha) and then cancel: in float32, a sharp distribution's log
// density would keep only two or three digits.
func betaFormula(formula func(a algebra, v []value) value) func(b *builder, in []value) value {
	return func(b *builder, in []value) value {
		wide := make([]value, len(in))
		for i, v := range in {
			b.Expect([]string{"alpha", "beta", "x"}[min(i, 2)], v, f32, in[0].Shape()...)
			wide[i] = b.Cast(v, tensor.Float64)
		}
		return b.Cast(formula(algebra{b, tensor.Float64}, wide), f32)
	}
}

// BetaLogProb returns the log density at x of Beta(alpha, beta), element by element. It is NaN outside [0, 1].
// At 0 it is finite if alpha is 1, and at 1 if beta is: as in PyTorch, 0·log 0 counts as 0, in the gradients too.
func BetaLogProb(alpha, beta, x *G.Node) (*G.Node, error) {
	// The density is a product of two powers: of x for alpha, and of 1 - x for beta. This writes 0⁰ as 1⁰.
	power := func(a algebra, v []value, i int) (base, exponent value) {
		zero, one := a.number(0), a.number(1)
		base, exponent = []value{v[2], a.sub(one, v[2])}[i], a.sub(v[i], one)
		bothZero := a.Map(graph.And, a.Map(graph.Equal, base, zero), a.Map(graph.Equal, exponent, zero))
		return a.Map(graph.Select, bothZero, one, base), exponent
	}
	return apply(graph.Op{
		Name: "BetaLogProb",
		Lower: betaFormula(func(a algebra, v []value) value {
			log := func(base, exponent value) value { return a.mul(exponent, a.Map(graph.Log, base)) }
			return a.sub(a.add(log(power(a, v, 0)), log(power(a, v, 1))), logBeta(a, v[0], v[1]))
		}),
		Grad: func(i int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return gradientOp("BetaLogProbGrad", betaFormula(func(a algebra, v []value) value {
				if i == 2 {
					slope := func(base, exponent value) value { return a.div(exponent, base) }
					return a.mul(v[3], a.sub(slope(power(a, v, 0)), slope(power(a, v, 1))))
				}
				base, _ := power(a, v, i)
				both := a.Map(graph.Digamma, a.add(v[0], v[1]))
				return a.mul(v[3], a.add(a.Map(graph.Log, base), a.sub(both, a.Map(graph.Digamma, v[i]))))
			}), in[0], in[1], in[2], grad)
		},
	}, input{"alpha", alpha}, input{"beta", beta}, input{"x", x})
}

// BetaEntropy returns the entropy of Beta(alpha, beta), element by element.
func BetaEntropy(alpha, beta *G.Node) (*G.Node, error) {
	// term is (x - offset) * fn(x).
	term := func(a algebra, fn graph.Fn, x value, offset float64) value {
		return a.mul(a.sub(x, a.number(offset)), a.Map(fn, x))
	}
	return apply(graph.Op{
		Name: "BetaEntropy",
		Lower: betaFormula(func(a algebra, v []value) value {
			each := a.add(term(a, graph.Digamma, v[0], 1), term(a, graph.Digamma, v[1], 1))
			return a.add(logBeta(a, v[0], v[1]), a.sub(term(a, graph.Digamma, a.add(v[0], v[1]), 2), each))
		}),
		Grad: func(i int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			return gradientOp("BetaEntropyGrad", betaFormula(func(a algebra, v []value) value {
				return a.mul(v[2], a.sub(term(a, graph.Trigamma, a.add(v[0], v[1]), 2), term(a, graph.Trigamma, v[i], 1)))
			}), in[0], in[1], grad)
		},
	}, input{"alpha", alpha}, input{"beta", beta})
}

func logBeta(a algebra, alpha, beta value) value {
	return a.sub(a.add(a.Map(graph.LogGamma, alpha), a.Map(graph.LogGamma, beta)), a.Map(graph.LogGamma, a.add(alpha, beta)))
}

// BetaSample draws from Beta(alpha, beta) for each element of two (rows, columns) nodes. Samples are clamped
// to [0.0001, 0.9999]. A parameter that is not a positive, finite number gives NaN.
func BetaSample(s Stream, step, alpha, beta *G.Node) (*G.Node, error) {
	return constantOp("BetaSample", func(b *builder, in []value) value {
		b.Expect("the step", in[0], tensor.Int64)
		shape := b.Expect("alpha", in[1], f32, -1, -1)
		b.Expect("beta", in[2], f32, shape...)
		b.Check(shape[1] <= maxDraws/(2*betaAttempts), "%d columns are too many", shape[1])
		return launch(b, betaSampleKernel{s, shape[1]}, of(f32, shape...), in...)
	}, input{"the step", step}, input{"alpha", alpha}, input{"beta", beta})
}

type betaSampleKernel struct {
	stream  Stream
	columns int
}

func (betaSampleKernel) RowUse() rowwise.Use { return rowwise.Use{In: []int{1, 2}} }

func (k betaSampleKernel) CPU(args graph.Args) []graph.Task {
	step, alpha, beta, out := stepOf(args.In[0]), floats(args.In[1]), floats(args.In[2]), floats(args.Out[0])
	return forEach(len(out), 150, func(i int) {
		row, draw := i/k.columns, i%k.columns*2*betaAttempts
		x, logX := k.gamma(float64(alpha[i]), *step, row, draw)
		y, logY := k.gamma(float64(beta[i]), *step, row, draw+betaAttempts)
		if logX != logY {
			y *= math.Exp(logY - logX)
		}
		out[i] = float32(min(max(x/(x+y), betaMargin), 1-betaMargin))
	})
}

func (k betaSampleKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	step, alpha, beta, out := args.In[0], args.In[1], args.In[2], args.Out[0]
	return threadPerItem(betaPTX, "beta_sample", count32(out),
		out, step, alpha, beta, k.stream.Seed, int(k.stream.ID), count32(out), k.columns, betaAttempts, betaMargin)
}

// gamma draws x·exp(logFactor) from Gamma(shape, 1) by the method of Marsaglia and Tsang (2000). The factor
// is 1 unless the shape is below 1, and then can be too small for a float64.
func (k betaSampleKernel) gamma(shape float64, step int64, row, draw int) (x, logFactor float64) {
	if !(shape > 0) || math.IsInf(shape, 1) {
		return math.NaN(), 0
	}
	d := shape - 1./3
	if shape < 1 {
		d++
	}
	c := 1 / math.Sqrt(9*d)
	for attempt := range betaAttempts {
		words := k.stream.block(step, row, draw+attempt)
		z, u := philox.Normal(words[0], words[1]), philox.Open(words[2])
		v := 1 + c*z
		v = v * v * v
		if v > 0 && (u < 1-0.0331*z*z*z*z || math.Log(u) < z*z/2+d*(1-v+math.Log(v))) {
			if shape < 1 {
				logFactor = math.Log(philox.Open(words[3])) / shape
			}
			return d * v, logFactor
		}
	}
	return shape, 0
}
