package setting

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBetweenIncludesItsLimits(t *testing.T) {
	assert.NoError(t, Between("n", 1, 1, 3))
	assert.NoError(t, Between("n", 3, 1, 3))
	assert.EqualError(t, Between("n", 4, 1, 3), "n is 4: it must be from 1 to 3")
	assert.Error(t, Between("n", 0, 1, 3))
	assert.Error(t, Between("x", math.NaN(), 0, 1))
}

func TestSignsAreJudgedAsFloat32(t *testing.T) {
	for _, c := range []struct {
		value                 float64
		positive, notNegative bool
	}{
		{1e-30, true, true}, {1e-60, false, true}, {0, false, true}, {-1, false, false},
		{1e39, false, false}, {math.Inf(1), false, false}, {math.NaN(), false, false},
	} {
		assert.Equal(t, c.positive, Positive("x", c.value) == nil, c.value)
		assert.Equal(t, c.notNegative, NotNegative("x", c.value) == nil, c.value)
	}
}
