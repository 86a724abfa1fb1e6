package simd

// ConeWord is the number of values for each word of a cone's mask.
const ConeWord = 64

// InCone finds the strong values in a double cone. It sets bit i%64 of dst[i/64] if values[i] is positive, reaches
// both least and share times the largest value, and its vertex v has |v·axis| > cos. It reads n = 64*len(dst) values,
// which must be finite, and vertices as (3, n).
func InCone(dst []uint64, values, vertices []float32, axis *[3]float32, cos, share, least float32) {
	if n := ConeWord * len(dst); n > 0 {
		_, _ = values[n-1], vertices[3*n-1]
		inCone(dst, values[:n], vertices, axis, cos, share, least)
	}
}

func inConeGo(dst []uint64, values, vertices []float32, axis *[3]float32, cos, share, least float32) {
	var largest float32
	for _, v := range values {
		if v > largest {
			largest = v
		}
	}
	clear(dst)
	n, floor := len(values), max(share*largest, least)
	for i, v := range values {
		if v > 0 && v >= floor && within(vertices, n, i, axis, cos) {
			dst[i/ConeWord] |= 1 << (i % ConeWord)
		}
	}
}

// StrongestInCone returns the index of the first of the largest values that [InCone] would find, or -1. The number of values is a
// multiple of 64.
func StrongestInCone(values, vertices []float32, axis *[3]float32, cos, share, least float32) int {
	n := len(values)
	if n == 0 || n%ConeWord != 0 || len(vertices) < 3*n {
		panic("simd: a cone needs a positive multiple of 64 values, and a vertex for each")
	}
	if left := strongestInCone(values, vertices, axis, cos, share, least); left > 0 {
		return n - left
	}
	return -1
}

// strongestInConeGo counts back from the end, and gives 0 for none.
func strongestInConeGo(values, vertices []float32, axis *[3]float32, cos, share, least float32) (left int) {
	var best, largest float32
	for i, v := range values {
		if v > best && within(vertices, len(values), i, axis, cos) {
			best, left = v, len(values)-i
		}
		if v > largest {
			largest = v
		}
	}
	if best < max(share*largest, least) {
		return 0
	}
	return left
}

func within(vertices []float32, n, i int, axis *[3]float32, cos float32) bool {
	dot := vertices[i]*axis[0] + vertices[n+i]*axis[1] + vertices[2*n+i]*axis[2]
	return dot > cos || -dot > cos
}
