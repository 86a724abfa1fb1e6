package cpu

import (
	"encoding/binary"
	"unsafe"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

const (
	// blockLen is how many elements a chain carries through all its functions at a time. The intermediate
	// values of a block stay in the first-level cache.
	blockLen = 512
	// registerBytes holds a block of the widest dtype.
	registerBytes = 8 * blockLen
)

// A place is where a block of a value is: in the buffer at base, or else in a register of the scratch.
type place struct {
	base         unsafe.Pointer
	elementBytes int
	register     int
}

func (p *place) at(scratch unsafe.Pointer, start int) unsafe.Pointer {
	if p.base != nil {
		return unsafe.Add(p.base, start*p.elementBytes)
	}
	return unsafe.Add(scratch, p.register*registerBytes)
}

// An instruction fills a place by loading a strided input or by running a loop.
type instruction struct {
	load func(dst unsafe.Pointer, start, n int)
	loop elementwise.Loop
	dst  place
	in   []place
}

// Tasks compiles the chain for a block interpreter. Each of args.In starts at its view's first element.
func (c *chain) Tasks(args Args) []work.Task { return c.tasksBy(blockLen, args) }

// tasksBy makes an item of that many elements.
func (c *chain) tasksBy(grain int, args Args) []work.Task {
	output := append(args.State, args.Out...)[0]
	code, registers, nanos := c.assemble(args.In, output)
	size := c.Size
	return []work.Task{{
		Items:   ceilDiv(size, grain),
		Cost:    int(nanos * float64(min(size, grain))),
		Scratch: registers * registerBytes / 4,
		Run: func(registers []float32, lo, hi int) {
			scratch := elementwise.AddressOf(registers)
			for start, end := lo*grain, min(hi*grain, size); start < end; start += blockLen {
				n := min(blockLen, end-start)
				for i := range code {
					ins := &code[i]
					if ins.load != nil {
						ins.load(ins.dst.at(scratch, start), start, n)
						continue
					}
					var in elementwise.Pointers
					for j := range ins.in {
						in[j] = ins.in[j].at(scratch, start)
					}
					ins.loop(ins.dst.at(scratch, start), in, n)
				}
			}
		},
	}}
}

func (c *chain) assemble(in [][]byte, output []byte) (code []instruction, registers int, nanos float64) {
	var free []int
	newRegister := func() place {
		if n := len(free); n > 0 {
			r := free[n-1]
			free = free[:n-1]
			return place{register: r}
		}
		registers++
		return place{register: registers - 1}
	}
	uses := make([]int, len(c.In)+len(c.Links))
	for _, l := range c.Links {
		for _, operand := range l.Operands {
			uses[operand]++
		}
	}

	places := make([]*place, len(uses))
	for i, l := range c.Links {
		var ins instruction
		var operandKind elementwise.Kind
		for _, operand := range l.Operands {
			if places[operand] == nil {
				v := c.In[operand]
				p := place{base: elementwise.AddressOf(in[operand]), elementBytes: int(v.Dtype().Size())}
				if !v.Contiguous() {
					load := loader(v, p.base)
					p = newRegister()
					code = append(code, instruction{load: load, dst: p})
					nanos += 0.3
				}
				places[operand] = &p
			}
			ins.in = append(ins.in, *places[operand])
			operandKind = c.kindOf(operand)
		}

		elementBytes := int(l.Result.Dtype.Size())
		if i == len(c.Links)-1 {
			ins.dst = place{base: elementwise.AddressOf(output), elementBytes: elementBytes}
		} else {
			ins.dst = newRegister()
		}
		if resultKind := elementwise.KindOf(l.Result.Dtype); l.Fn == elementwise.Convert && resultKind == operandKind {
			ins.loop = elementwise.CopyLoop(elementBytes)
		} else {
			ins.loop = elementwise.LoopFor(l.Fn, operandKind, resultKind)
		}
		places[len(c.In)+i] = &ins.dst
		code = append(code, ins)
		nanos += elementwise.Fns[l.Fn].Nanos

		// Freed only now: a result that is wider than an operand cannot share its register.
		for _, operand := range l.Operands {
			if uses[operand]--; uses[operand] == 0 && places[operand].base == nil {
				free = append(free, places[operand].register)
			}
		}
	}
	return code, registers, nanos
}

func (c *chain) kindOf(operand int) elementwise.Kind {
	if operand < len(c.In) {
		return elementwise.KindOf(c.In[operand].Dtype())
	}
	return elementwise.KindOf(c.Links[operand-len(c.In)].Result.Dtype)
}

// loader returns a function that copies elements start to start+n-1 of a view, in C order.
func loader(v plan.Value, first unsafe.Pointer) func(dst unsafe.Pointer, start, n int) {
	v = v.Coalesced()
	switch v.Dtype().Size() {
	case 1:
		return stridedLoader(v, first, fillBytes)
	case 4:
		return stridedLoader(v, first, func(dst []float32, x float32) {
			if len(dst) < 16 {
				fill(dst, x)
			} else {
				simd.Fill(dst, x)
			}
		})
	}
	return stridedLoader(v, first, fill[uint64])
}

func fill[T any](dst []T, x T) {
	for i := range dst {
		dst[i] = x
	}
}

func fillBytes(dst []uint8, x uint8) {
	for ; len(dst) >= 8; dst = dst[8:] {
		binary.LittleEndian.PutUint64(dst, uint64(x)*0x0101010101010101)
	}
	fill(dst, x)
}

func stridedLoader[T any](v plan.Value, first unsafe.Pointer, fill func([]T, T)) func(unsafe.Pointer, int, int) {
	src := elementwise.SliceAt[T](first, v.Array.Size-v.Offset)
	shape, strides, last := v.Shape, v.Strides, len(v.Shape)-1
	return func(to unsafe.Pointer, start, n int) {
		var index [plan.MaxAxes]int
		at := 0
		for axis := last; start > 0; axis-- {
			index[axis] = start % shape[axis]
			start /= shape[axis]
			at += index[axis] * strides[axis]
		}
		for dst := elementwise.SliceAt[T](to, n); len(dst) > 0; {
			row := dst[:min(shape[last]-index[last], len(dst))]
			switch stride := strides[last]; stride {
			case 0:
				fill(row, src[at])
			case 1:
				copy(row, src[at:])
			default:
				for i := range row {
					row[i] = src[at+i*stride]
				}
			}
			dst = dst[len(row):]

			for axis := last; axis >= 0; axis-- {
				if axis < last && index[axis]+1 < shape[axis] {
					index[axis]++
					at += strides[axis]
					break
				}
				at -= index[axis] * strides[axis]
				index[axis] = 0
			}
		}
	}
}
