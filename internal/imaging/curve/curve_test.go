package curve

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
)

func TestResampledIsEvenAndKeepsTheEnds(t *testing.T) {
	corner := Curve{{}, {}, {X: 3}, {X: 3, Y: 3}, {X: 3, Y: 3}}
	assert.Equal(t, Curve{{}, {X: 1.5}, {X: 3}, {X: 3, Y: 1.5}, {X: 3, Y: 3}}, corner.Resampled(1.7))
	assert.Equal(t, Curve{{X: 1}}, Curve{{X: 1}, {X: 1}}.Resampled(1))
}

func TestSmoothingTakesOutNoiseAndKeepsABend(t *testing.T) {
	const radius = 20
	random := rand.New(rand.NewPCG(1, 2))
	var arc Curve
	for i := range 101 {
		sin, cos := math.Sincos(float64(i) / radius)
		arc = append(arc, r3.Vec{X: radius * cos, Y: radius * sin, Z: 0.4 * random.NormFloat64()})
	}
	smooth := arc.Smoothed(func(int) float64 { return 4 })
	require.Greater(t, arc.Length(), 110.0)
	assert.InDelta(t, 100, smooth.Length(), 0.4, "a plain mean would give 98")
	assert.Equal(t, Curve{arc[0], arc[100]}, Curve{smooth[0], smooth[100]})
}
