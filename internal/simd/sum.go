package simd

// Sum returns the sum of a, accumulated in float64 in an order that depends on its length alone.
func Sum(a []float32) float64 { return sum(a) }

// SumSquares returns the sum of the squares of a, accumulated as by Sum.
func SumSquares(a []float32) float64 { return sumSquares(a) }

func sumGo(a []float32) float64 {
	var s float64
	for _, v := range a {
		s += float64(v)
	}
	return s
}

func sumSquaresGo(a []float32) float64 {
	var s float64
	for _, v := range a {
		s += float64(v) * float64(v)
	}
	return s
}
