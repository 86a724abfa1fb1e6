package special

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mathext"
)

func TestPolygammaMatchesGonum(t *testing.T) {
	for _, x := range []float64{0.01, 0.5, 1, 1.001, 3.7, 9.99, 10, 42, 1e4} {
		assert.InDelta(t, mathext.Digamma(x), Digamma(x), 1e-9, "digamma(%v)", x)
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
