package curve

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"
)

func TestNearestMatchesDenseSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	near := func(p r3.Vec, scale float64) r3.Vec {
		return r3.Add(p, r3.Scale(scale, r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}))
	}
	points := Curve{{}}
	for i := range 200 {
		points = append(points, near(points[i], 1))
	}
	line := points.Polyline()
	for range 100 {
		p, want := near(points[random.IntN(len(points))], 3), math.Inf(1)
		for i := range len(points) - 1 {
			for k := range 101 {
				want = min(want, Distance(p, Between(points[i], points[i+1], float64(k)/100)))
			}
		}
		_, got := line.Nearest(p, Place{index: random.IntN(len(points) - 1)})
		require.InDelta(t, want, got, 1e-3)
	}
}
