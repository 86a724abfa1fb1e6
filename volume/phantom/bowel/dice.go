package bowel

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

// dice draw all that is random in a scan.
type dice struct{ *rand.Rand }

func (d dice) between(lo, hi float64) float64 { return lo + (hi-lo)*d.Float64() }

// scale is between on a logarithmic scale.
func (d dice) scale(lo, hi float64) float64 { return lo * math.Pow(hi/lo, d.Float64()) }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// sometimes returns x with a chance of p, and else 0.
func (d dice) sometimes(p, x float64) float64 {
	if d.chance(p) {
		return x
	}
	return 0
}

// count returns a whole number from 0 up, whose mean is given.
func (d dice) count(mean float64) int { return int(2*mean*d.Float64() + d.Float64()) }

func (d dice) direction() r3.Vec {
	return r3.Unit(r3.Vec{X: d.NormFloat64(), Y: d.NormFloat64(), Z: d.NormFloat64()})
}

// drift returns a smooth function of n points along the tube. Its deviation is about 1, and it changes over overMM.
func (d dice) drift(n int, overMM float64) []float64 {
	values, from, to, at := make([]float64, n), d.NormFloat64(), d.NormFloat64(), d.Float64()
	for i := range values {
		for at += pointMM / overMM; at >= 1; at-- {
			from, to = to, d.NormFloat64()
		}
		values[i] = 1.15 * (from + (to-from)*at*at*(3-2*at))
	}
	return values
}

// ramp holds x to 0..1.
func ramp(x float64) float64 { return min(max(x, 0), 1) }
