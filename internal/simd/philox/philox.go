package philox

import "math"

const (
	multiplier0, multiplier1 = 0xD2511F53, 0xCD9E8D57
	weyl0, weyl1             = 0x9E3779B9, 0xBB67AE85
	rounds                   = 10
)

// Block returns the four random words of a counter under a key.
func Block(key uint64, counter [4]uint32) [4]uint32 {
	k0, k1 := uint32(key), uint32(key>>32)
	c0, c1, c2, c3 := counter[0], counter[1], counter[2], counter[3]
	for range rounds {
		p0, p1 := uint64(c0)*multiplier0, uint64(c2)*multiplier1
		c0, c1, c2, c3 = uint32(p1>>32)^c1^k0, uint32(p1), uint32(p0>>32)^c3^k1, uint32(p0)
		k0, k1 = k0+weyl0, k1+weyl1
	}
	return [4]uint32{c0, c1, c2, c3}
}

// Float32 maps a word to [0, 1).
func Float32(word uint32) float32 { return float32(word>>8) * 0x1p-24 }

// Open maps a word to (0, 1).
func Open(word uint32) float64 { return (float64(word) + 0.5) * 0x1p-32 }

// Normal maps two words to a standard normal value, by the Box-Muller transform.
func Normal(a, b uint32) float64 {
	return math.Sqrt(-2*math.Log(Open(a))) * math.Cos(2*math.Pi*Open(b))
}
