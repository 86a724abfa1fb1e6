package special

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// asymptotic is the argument from which the series of Trigamma is good to about 1e-12.
const asymptotic = 10

// Sigmoid returns 1/(1+exp(-x)).
func Sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Softplus returns log(1+exp(x)), without overflow.
func Softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// GELU returns x times the normal distribution function at x.
func GELU(x float64) float64 { return x * normalCDF(x) }

// GELUSlope returns the derivative of GELU.
func GELUSlope(x float64) float64 {
	return normalCDF(x) + x*math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi)
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// LogGamma returns log|Γ(x)|.
func LogGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

// Digamma returns the derivative of LogGamma, or NaN unless x is positive.
func Digamma(x float64) float64 {
	if !(x > 0) {
		return math.NaN()
	}
	// mathext has ten digits below 7, and the assembly that this stands in for has twelve. From 12 on so has mathext.
	sum := 0.0
	for ; x < 12; x++ {
		sum -= 1 / x
	}
	return sum + mathext.Digamma(x)
}

// Trigamma returns the derivative of Digamma, or NaN unless x is positive. mathext has it only as Zeta(2, x), which
// takes 19 times as long, and an entropy bonus needs it for every action of every minibatch.
func Trigamma(x float64) float64 {
	if !(x > 0) {
		return math.NaN()
	}
	sum := 0.0
	for ; x < asymptotic; x++ {
		sum += 1 / (x * x)
	}
	r := 1 / (x * x)
	return sum + r/2 + (1+r*(1./6-r*(1./30-r*(1./42-r*(1./30-r*5/66)))))/x
}
