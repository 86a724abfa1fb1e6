package plan

import (
	"slices"

	"github.com/clew/clew/internal/rowwise"
)

// These bound the elements of a launch that is worth putting in a group. Past them the launch costs little beside its
// work, which wants a grid of its own.
const (
	maxRowElements   = 512     // for each row of a group
	maxSoloElements  = 4096    // in a group of one row
	maxGroupElements = 1 << 20 // in any group
)

// A rowShape says how a launch can be cut into rows.
type rowShape struct {
	rowwise.Use
	natural  int // the rows that it would choose
	parts    int // any divisor of this will do
	elements int // its work
}

// rowShapeOf returns false for a launch that must stand alone.
func rowShapeOf(l *Launch) (s rowShape, ok bool) {
	for i := range l.In {
		s.In = append(s.In, i)
	}
	s.State, s.elements = true, l.Out[0].Size
	switch k := l.Kernel.(type) {
	case *Chain:
		s.parts, s.natural = k.Size, firstAxis(k.In[0].Shape)
	case Reduce:
		s.parts, s.natural, s.elements = k.Outer, k.Outer, l.In[0].Size()
	case Concat:
		s.parts, s.natural = k.Outer, k.Outer
	case Embed:
		s.parts, s.natural = k.Outer, k.Outer
	default:
		byRow, ok := unwrapped(k).(rowwise.Kernel)
		if !ok {
			return s, false
		}
		s.Use, s.elements = byRow.RowUse(), 0
		if s.parts = firstAxis(l.Out[0].Producer.shapes[0]); len(s.In) > 0 {
			s.parts, s.elements = firstAxis(l.In[s.In[0]].Shape), l.In[s.In[0]].Size()
		}
		for _, a := range l.Out[l.Writes:] {
			s.elements = max(s.elements, a.Size)
		}
		s.natural = s.parts
	}
	return s, s.fits(1) || s.fits(s.natural)
}

func firstAxis(shape []int) int {
	if len(shape) == 0 {
		return 1
	}
	return shape[0]
}

// fits reports whether the launch can be in a group of that many rows.
func (s rowShape) fits(rows int) bool {
	if rows == 1 {
		return s.elements <= maxSoloElements && (!s.Heavy || s.parts == 1)
	}
	return s.parts%rows == 0 && s.elements <= min(rows*maxRowElements, maxGroupElements)
}

// An access is a launch's use of an array's memory, or of a state's.
type access struct {
	memory any
	writes bool
	byRow  bool // each row keeps to its own equal part of that memory
}

// accesses lists what a launch touches when it is cut into rows. Any launch can be cut into one.
func (s rowShape) accesses(l *Launch, rows int) (all []access) {
	for i, v := range l.In {
		all = append(all, access{v.Array.Memory(), false, rows == 1 || slices.Contains(s.In, i) && v.keepsToRows(rows)})
	}
	if c := l.Guard.Condition; c != nil {
		all = append(all, access{c.Memory(), false, rows == 1})
	}
	for i, a := range l.Out {
		all = append(all, access{a.Memory(), true, rows == 1 || i >= l.Writes || s.State})
	}
	return all
}

// keepsToRows reports whether each of that many equal parts of a view lies in the same part of its array.
func (v Value) keepsToRows(rows int) bool {
	c := v.Coalesced()
	if len(c.Shape) == 0 || c.Shape[0]%rows != 0 || v.Array.Size%rows != 0 {
		return false
	}
	c.Shape[0] /= rows
	last := c.Offset
	for axis, size := range c.Shape {
		last += (size - 1) * c.Strides[axis]
	}
	width := v.Array.Size / rows
	return c.Shape[0]*c.Strides[0] == width && last < width
}
