package special

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mathext"
)

func TestPolygamma(t *testing.T) {
	const euler = 0.5772156649015329
	whole, half := -euler, -euler-2*math.Ln2 // at 1 and at 1/2
	for x := 1.0; x < 40; x++ {
		assert.InDelta(t, whole, Digamma(x), 1e-12, "digamma(%v)", x)
		assert.InDelta(t, half, Digamma(x-0.5), 1e-12, "digamma(%v)", x-0.5)
		whole, half = whole+1/x, half+1/(x-0.5)
	}
	for _, x := range []float64{0.01, 0.5, 1, 1.001, 3.7, 9.99, 10, 42, 1e4} {
		assert.InEpsilon(t, mathext.Zeta(2, x), Trigamma(x), 1e-10, "trigamma(%v)", x)
	}
	for _, x := range []float64{0, -1, math.Inf(-1), math.NaN()} {
		assert.True(t, math.IsNaN(Digamma(x)) && math.IsNaN(Trigamma(x)), "at %v", x)
	}
}

func TestSoftplusDoesNotOverflow(t *testing.T) {
	assert.Equal(t, 1000.0, Softplus(1000))
	assert.Zero(t, Softplus(-1000))
	assert.InDelta(t, math.Ln2, Softplus(0), 1e-15)
}
