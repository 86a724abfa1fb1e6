package simd

import "math"

// An AdamWStep holds the scalars of one step of AdamW.
type AdamWStep struct {
	// GradScale multiplies the gradient first; it is how clipping comes in.
	GradScale float32
	// Beta1 and Beta2 are the shares of the first and second moments that a step keeps.
	Beta1, Beta2 float32
	// Decay multiplies the weight: 1 - rate * weight decay.
	Decay float32
	// StepSize is rate / (1 - Beta1^t).
	StepSize float32
	// InvSqrtBias2 is 1 / sqrt(1 - Beta2^t).
	InvSqrtBias2 float32
	// Epsilon is added to the root of the second moment.
	Epsilon float32
}

// momentFloor is the size below which a moment becomes zero. The moments of a weight that gets no gradient
// would otherwise decay into subnormal numbers, which are slow.
const momentFloor = 1e-30

// AdamW updates the weights w and their moments m and v in place, from the gradient g.
func AdamW(w, m, v, g []float32, s *AdamWStep) {
	n := len(w)
	adamW(w, m[:n:len(m)], v[:n:len(v)], g[:n:len(g)], s)
}

func adamWGo(w, m, v, g []float32, s *AdamWStep) {
	for i := range w {
		grad := g[i] * s.GradScale
		m[i] = flush(s.Beta1*m[i] + (1-s.Beta1)*grad)
		v[i] = flush(s.Beta2*v[i] + (1-s.Beta2)*grad*grad)
		w[i] = w[i]*s.Decay - s.StepSize*m[i]/(float32(math.Sqrt(float64(v[i])))*s.InvSqrtBias2+s.Epsilon)
	}
}

func flush(x float32) float32 {
	if -momentFloor < x && x < momentFloor {
		return 0
	}
	return x
}
