package agent

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// orthogonal fills a matrix so that its rows, or its columns if they are fewer, are orthogonal and gain long.
func orthogonal(matrix []float32, rows int, gain float64, random *rand.Rand) {
	columns := len(matrix) / rows
	basis := make([][]float64, min(rows, columns))
	for i := range basis {
		v := make([]float64, max(rows, columns))
		for j := range v {
			v[j] = random.NormFloat64()
		}
		for _, earlier := range basis[:i] {
			floats.AddScaled(v, -floats.Dot(v, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(v, 2), v)
		basis[i] = v
		for j, x := range v {
			if rows <= columns {
				matrix[i*columns+j] = float32(gain * x)
			} else {
				matrix[j*columns+i] = float32(gain * x)
			}
		}
	}
}
