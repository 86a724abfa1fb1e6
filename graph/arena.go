package graph

import (
	"cmp"
	"slices"

	"github.com/clew/clew/internal/memory"
)

// A slot is a stretch of the arena, in use from one launch to another. It holds one array, or several that
// each overwrite the one before.
type slot struct {
	offset, bytes int
	first, last   int
}

// An arena gives every computed array its place in one block of memory.
type arena struct {
	slots          map[*array]*slot
	lastRead       map[*array]int // len(launches) for an output; absent if nothing reads it
	reuse          bool
	bytes          int
	unplannedBytes int // with a slot for each array
}

func planArena(launches []*launch, outputs []output, reuse bool) arena {
	lastRead := map[*array]int{}
	for i, l := range launches {
		for _, v := range l.in {
			lastRead[v.array] = i
		}
	}
	for _, o := range outputs {
		lastRead[o.value.array] = len(launches)
	}

	plan := arena{slots: map[*array]*slot{}, lastRead: lastRead, reuse: reuse}
	var slots []*slot
	for i, l := range launches {
		for _, a := range l.out[l.writes:] {
			bytes := ceilDiv(a.bytes(), memory.Alignment) * memory.Alignment
			plan.unplannedBytes += bytes
			s := plan.slots[l.overwritable(func(in *array) bool { return reuse && lastRead[in] == i })]
			if s == nil {
				s = &slot{bytes: bytes, first: i}
				slots = append(slots, s)
			}
			s.last = max(i, lastRead[a])
			plan.slots[a] = s
		}
	}

	// Largest first, each into the lowest gap that is free for all of its life.
	slices.SortStableFunc(slots, func(a, b *slot) int { return cmp.Compare(b.bytes, a.bytes) })
	var placed []*slot // by offset
	for _, s := range slots {
		for _, other := range placed {
			coexist := !reuse || other.first <= s.last && s.first <= other.last
			if coexist && other.offset < s.offset+s.bytes {
				s.offset = max(s.offset, other.offset+other.bytes)
			}
		}
		at, _ := slices.BinarySearchFunc(placed, s, func(a, b *slot) int { return cmp.Compare(a.offset, b.offset) })
		placed = slices.Insert(placed, at, s)
		plan.bytes = max(plan.bytes, s.offset+s.bytes)
	}
	return plan
}

// overwritable returns an input of a chain whose memory can take the chain's result, or nil.
func (l *launch) overwritable(dies func(*array) bool) *array {
	if _, ok := l.kernel.(*chain); !ok {
		return nil
	}
	for _, v := range l.in {
		a := v.array
		outOfStep := func(w Value) bool { return w.array == a && !w.whole() }
		if a.inArena() && dies(a) && a.bytes() == l.out[0].bytes() && !slices.ContainsFunc(l.in, outOfStep) {
			return a
		}
	}
	return nil
}
