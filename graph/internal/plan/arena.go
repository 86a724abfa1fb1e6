package plan

import (
	"cmp"
	"slices"

	"github.com/clew/clew/internal/memory"
)

// A Slot is a stretch of the arena, in use from one launch to another. It holds one array, or several that
// each overwrite the one before.
type Slot struct {
	Offset, bytes int
	first, last   int
}

// An Arena gives every computed array its place in one block of memory.
type Arena struct {
	Slots          map[*Array]*Slot
	LastRead       map[*Array]int // len(launches) for an output; absent if nothing reads it
	Reuse          bool
	Bytes          int
	UnplannedBytes int // with a slot for each array
}

func planArena(launches []*Launch, outputs []Output, reuse bool) Arena {
	lastRead := map[*Array]int{}
	for i, l := range launches {
		for _, v := range l.In {
			lastRead[v.Array] = i
		}
	}
	for _, o := range outputs {
		lastRead[o.Value.Array] = len(launches)
	}

	arena := Arena{Slots: map[*Array]*Slot{}, LastRead: lastRead, Reuse: reuse}
	var slots []*Slot
	for i, l := range launches {
		for _, a := range l.Out[l.Writes:] {
			bytes := ceilDiv(a.Bytes(), memory.Alignment) * memory.Alignment
			arena.UnplannedBytes += bytes
			s := arena.Slots[l.overwritable(func(in *Array) bool { return reuse && lastRead[in] == i })]
			// The rows of a group are not in step, so all that it touches lives through all of it.
			first, _ := l.span(i)
			if s == nil {
				s = &Slot{bytes: bytes, first: first}
				slots = append(slots, s)
			}
			if s.last = max(i, lastRead[a]); s.last < len(launches) {
				_, s.last = launches[s.last].span(s.last)
			}
			arena.Slots[a] = s
		}
	}

	// Largest first, each into the lowest gap that is free for all of its life.
	slices.SortStableFunc(slots, func(a, b *Slot) int { return cmp.Compare(b.bytes, a.bytes) })
	var placed []*Slot // by offset
	for _, s := range slots {
		for _, other := range placed {
			coexist := !reuse || other.first <= s.last && s.first <= other.last
			if coexist && other.Offset < s.Offset+s.bytes {
				s.Offset = max(s.Offset, other.Offset+other.bytes)
			}
		}
		at, _ := slices.BinarySearchFunc(placed, s, func(a, b *Slot) int { return cmp.Compare(a.Offset, b.Offset) })
		placed = slices.Insert(placed, at, s)
		arena.Bytes = max(arena.Bytes, s.Offset+s.bytes)
	}
	return arena
}

// overwritable returns an input of a chain whose memory can take the chain's result, or nil.
func (l *Launch) overwritable(dies func(*Array) bool) *Array {
	if _, ok := l.Kernel.(*Chain); !ok || l.Group != nil {
		return nil
	}
	for _, v := range l.In {
		a := v.Array
		outOfStep := func(w Value) bool { return w.Array == a && !w.Whole() }
		if a.InArena() && dies(a) && a.Bytes() == l.Out[0].Bytes() && !slices.ContainsFunc(l.In, outOfStep) {
			return a
		}
	}
	return nil
}
