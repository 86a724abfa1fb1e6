package work

import "sync/atomic"

// linePair is the distance that keeps two values apart in the cache, which fetches lines in pairs.
const linePair = 128

// A part is the unclaimed ranges of one thread.
type part struct {
	bounds atomic.Uint64 // first<<32 | end
	_      [linePair - 8]byte
}

func pack(first, end int) uint64 { return uint64(first)<<32 | uint64(end) }

func unpack(bounds uint64) (first, end int) { return int(bounds >> 32), int(uint32(bounds)) }

func (p *part) fill(first, end int) { p.bounds.Store(pack(first, end)) }

func (p *part) empty() bool {
	first, end := unpack(p.bounds.Load())
	return first == end
}

// claim takes half of what is left: the front for the part's own thread, and the back for any other. Claims thus
// start long, which suits prefetching, and end short, so that no thread waits long for the last.
func (p *part) claim(front bool) (first, end int) {
	for {
		bounds := p.bounds.Load()
		first, end = unpack(bounds)
		switch half := (end - first + 1) / 2; {
		case half == 0:
			return 0, 0
		case front && p.bounds.CompareAndSwap(bounds, pack(first+half, end)):
			return first, first + half
		case !front && p.bounds.CompareAndSwap(bounds, pack(first, end-half)):
			return end - half, end
		}
	}
}
