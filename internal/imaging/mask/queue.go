package mask

import (
	"math"
	"math/bits"
)

// A queue hands out voxels, the earliest first. No time may be negative, or earlier than the last one popped.
//
// It is a radix heap on the bits of the times, which sort as the times do. An entry waits under the highest byte
// in which it differs from the base, and moves down at most three times, so its cost does not grow with the queue.
type queue struct {
	len     int
	base    uint32
	buckets [4 * 256]*block      // by the place of that byte, then by its value
	filled  [4 * 256 / 64]uint64 // a bit for each bucket
	spare   *block
}

// A bucket is a chain of blocks, none of them empty. Reusing them makes memory follow the queue's length.
type block struct {
	next    *block
	len     int
	entries [63]entry
}

type entry struct {
	key uint32
	at  int
}

func (q *queue) push(time float32, at int) {
	q.len++
	q.file(entry{math.Float32bits(time), at})
}

func (q *queue) file(e entry) {
	place := uint(bits.Len32((e.key^q.base)|1)-1) / 8
	bucket := place*256 + uint(uint8(e.key>>(8*place)))
	b := q.buckets[bucket]
	if b == nil || b.len == len(b.entries) {
		if q.spare == nil {
			q.spare = new(block)
		}
		b, q.spare = q.spare, q.spare.next
		b.next, b.len, q.buckets[bucket] = q.buckets[bucket], 0, b
		q.filled[bucket/64] |= 1 << (bucket % 64)
	}
	b.entries[b.len] = e
	b.len++
}

func (q *queue) pop() (time float32, at int) {
	for {
		word := 0
		for q.filled[word] == 0 {
			word++
		}
		bucket := 64*word + bits.TrailingZeros64(q.filled[word])
		b := q.buckets[bucket]
		if bucket < 256 || b.len == 1 && b.next == nil { // its keys are all equal
			q.len--
			if b.len--; b.len == 0 {
				q.release(bucket)
			}
			return math.Float32frombits(b.entries[b.len].key), b.entries[b.len].at
		}
		q.spread(bucket)
	}
}

// spread makes the least key of a bucket the base, which sends all its entries to lower buckets.
func (q *queue) spread(bucket int) {
	q.base = math.MaxUint32
	for b := q.buckets[bucket]; b != nil; b = b.next {
		for _, e := range b.entries[:b.len] {
			q.base = min(q.base, e.key)
		}
	}
	for b := q.buckets[bucket]; b != nil; b = q.buckets[bucket] {
		for _, e := range b.entries[:b.len] {
			q.file(e)
		}
		q.release(bucket)
	}
}

// release moves a bucket's first block to the spares.
func (q *queue) release(bucket int) {
	b := q.buckets[bucket]
	q.buckets[bucket], b.next, q.spare = b.next, q.spare, b
	if q.buckets[bucket] == nil {
		q.filled[bucket/64] &^= 1 << (bucket % 64)
	}
}
