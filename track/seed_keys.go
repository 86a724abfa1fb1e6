package track

import (
	"math"

	"github.com/clew/clew/internal/simd/philox"
)

// mostRemembered is the number of different positions whose repeats are counted.
const mostRemembered = 1 << 20

// A census gives each seed the key of its random numbers: its position, and how many seeds have been there before it.
type census struct {
	slots     []uint64 // most of a position's hash, above its count; nil if no position repeats
	positions int
}

const countBits = 24

// newCensus takes memory that costs nothing until it is used.
func newCensus(o PropagatorOptions) census {
	if o.DistinctSeeds {
		return census{}
	}
	return census{slots: make([]uint64, 2*mostRemembered)}
}

func (c *census) reset() {
	if c.positions > 0 {
		clear(c.slots)
	}
	c.positions = 0
}

// key goes by a seed's index where it cannot count, so that two seeds still differ.
func (c *census) key(p [3]float32, index int64) int64 {
	hash := hashOf(p, 0, 0)
	if c.slots == nil {
		return int64(hash)
	}
	const countMask = 1<<countBits - 1
	for at := hash; ; at++ {
		slot := &c.slots[at%uint64(len(c.slots))]
		switch count := *slot & countMask; {
		case count == 0 && c.positions < mostRemembered:
			*slot, c.positions = hash&^countMask|1, c.positions+1
			return int64(hash)
		case count > 0 && *slot>>countBits != hash>>countBits:
		case count == 0 || count == countMask:
			return int64(hashOf(p, 1, uint64(index)))
		default:
			*slot++
			return int64(hashOf(p, 0, count))
		}
	}
}

// hashOf takes -0 for 0.
func hashOf(p [3]float32, kind uint32, n uint64) uint64 {
	words := philox.Block(n, [4]uint32{math.Float32bits(p[0] + 0), math.Float32bits(p[1] + 0), math.Float32bits(p[2] + 0), kind})
	return uint64(words[0])<<32 | uint64(words[1])
}
