package plan

import (
	"slices"

	"github.com/clew/clew/graph/internal/elementwise"
)

// MaxAxes bounds the axes of a strided operand, once neighbours are merged.
const MaxAxes = 8

// A Chain is the kernel of fused elementwise steps. Its inputs are views, which need not be contiguous.
type Chain struct {
	Size  int
	In    []Value
	Links []Link // the last gives the output
}

// A Link is one function of a chain. Its operands number the chain's inputs first, then earlier links.
type Link struct {
	Fn       elementwise.Fn
	Operands []int
	Result   *Array
}

func newChain(steps []*Step) *Chain {
	c := &Chain{Size: steps[0].Out[0].Size}
	linkOf := map[*Array]int{}
	for i, s := range steps {
		linkOf[s.Out[0]] = i
	}
	inputOf := func(v Value) int {
		return slices.IndexFunc(c.In, func(w Value) bool {
			return w.Array == v.Array && w.Offset == v.Offset && slices.Equal(w.Shape, v.Shape) && slices.Equal(w.Strides, v.Strides)
		})
	}
	for _, s := range steps {
		for _, v := range s.in {
			if _, inside := linkOf[v.Array]; !inside && inputOf(v) < 0 {
				c.In = append(c.In, v)
			}
		}
	}
	for _, s := range steps {
		l := Link{Fn: s.fn, Result: s.Out[0]}
		for _, v := range s.in {
			if i, inside := linkOf[v.Array]; inside {
				l.Operands = append(l.Operands, len(c.In)+i)
			} else {
				l.Operands = append(l.Operands, inputOf(v))
			}
		}
		c.Links = append(c.Links, l)
	}
	return c
}
