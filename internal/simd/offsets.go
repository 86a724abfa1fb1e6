package simd

import "math"

// Offsets is a table of positions in a slice. It knows how far it reaches, so that a Product checks all its
// accesses with one comparison.
type Offsets struct {
	at []int32
	// farthest[i] is the largest of at[i] and the offsets before it, those sliced away included.
	farthest []int32
}

// NewOffsets returns a table of the given positions, which must lie between 0 and 2³¹-1.
func NewOffsets(positions []int) Offsets {
	o := Offsets{at: make([]int32, len(positions)), farthest: make([]int32, len(positions))}
	farthest := 0
	for i, p := range positions {
		if p < 0 || p > math.MaxInt32 {
			panic("simd: offset out of range")
		}
		farthest = max(farthest, p)
		o.at[i], o.farthest[i] = int32(p), int32(farthest)
	}
	return o
}

// Strided returns the table 0, stride, 2*stride and so on, of length n.
func Strided(n, stride int) Offsets {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i * stride
	}
	return NewOffsets(positions)
}

// Len returns the number of offsets.
func (o *Offsets) Len() int { return len(o.at) }

// At returns offset i.
func (o *Offsets) At(i int) int { return int(o.at[i]) }

// Slice returns offsets lo to hi-1, without copying.
func (o *Offsets) Slice(lo, hi int) Offsets { return Offsets{o.at[lo:hi], o.farthest[lo:hi]} }

// reach returns a bound on the first n offsets.
func (o *Offsets) reach(n int) int { return int(o.farthest[n-1]) }

// Steps is a table of the terms of a Product's sums. Each has an offset in A, and one in B.
type Steps struct {
	// The offsets lie side by side, so that a kernel gets both with one load.
	at [][2]int32
	// farthest is as in Offsets.
	farthest [][2]int32
}

// NewSteps pairs two tables of one length.
func NewSteps(a, b Offsets) Steps {
	s := Steps{make([][2]int32, a.Len()), make([][2]int32, a.Len())}
	for i := range s.at {
		s.at[i], s.farthest[i] = [2]int32{a.at[i], b.at[i]}, [2]int32{a.farthest[i], b.farthest[i]}
	}
	return s
}

// PackedSteps pairs offsets in A with the rows of a panel that Pack wrote.
func PackedSteps(a Offsets) Steps { return NewSteps(a, Strided(a.Len(), PanelWidth)) }

// Len returns the number of steps.
func (s *Steps) Len() int { return len(s.at) }

// Slice returns steps lo to hi-1, without copying.
func (s *Steps) Slice(lo, hi int) Steps { return Steps{s.at[lo:hi], s.farthest[lo:hi]} }
