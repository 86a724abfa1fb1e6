package graph

import (
	"fmt"
	"math"
	"strings"

	"github.com/clew/clew/internal/memory"
)

const (
	chainThreads = 256
	// wideChain is the size from which a thread takes four elements, with 16-byte accesses, if the operands allow.
	wideChain = 1 << 12
	// maxChainParams is what fits in the 4 KB that CUDA gives a kernel's parameters.
	maxChainParams = 512
)

// A chainWriter writes the PTX of a chain: each thread loads its elements, keeps every link in registers, and
// stores the last.
type chainWriter struct {
	chain *chain
	// params lists the inputs that are passed by address, after the output. The others are immediates.
	params    []int
	width     int // elements for each thread
	calls     []string
	code      strings.Builder
	registers map[string]int // how many of each type
}

// A register holds a value of a kind. Bytes and bools are held as s32.
type register struct {
	name string
	kind kind
}

func (r register) String() string { return r.name }

// ptxTypes holds each kind's type in a register and in memory.
var ptxTypes = map[kind][2]string{
	kindFloat32: {"f32", "f32"}, kindFloat64: {"f64", "f64"}, kindInt32: {"s32", "s32"}, kindInt64: {"s64", "s64"},
	kindUint8: {"s32", "u8"}, kindBool: {"s32", "u8"},
}

func (k kind) ptx() string { return ptxTypes[k][0] }

func writeChain(c *chain) *chainWriter {
	w := &chainWriter{chain: c, width: 1, registers: map[string]int{}}
	result := c.links[len(c.links)-1].result
	wide := c.size >= wideChain && c.size%4 == 0 && result.dtype.Size() == 4
	for i, v := range c.in {
		if v.array.constant == nil || !v.uniform() {
			w.params = append(w.params, i)
		}
		wide = wide && (!v.Contiguous() || v.Dtype().Size() == 4 && v.offset%4 == 0)
	}
	if wide {
		w.width = 4
	}

	first := w.firstElement()
	values := make([][]register, len(c.in)) // by operand, then by element
	param := 0
	for i, v := range c.in {
		if v.array.constant != nil && v.uniform() {
			values[i] = w.spread(w.immediate(v))
		} else {
			param++
			values[i] = w.load(v, w.param(param), first)
		}
	}
	for _, l := range c.links {
		results := make([]register, w.width)
		for e := range results {
			var operands []register
			for _, operand := range l.operands {
				operands = append(operands, values[operand][e])
			}
			results[e] = w.apply(l.fn, kindOf(l.result.dtype), operands)
		}
		values = append(values, results)
	}
	last := values[len(values)-1]
	w.emit("st.global%s [%s], %s", w.accessType(last), w.element(w.param(0), first, int(result.dtype.Size())), list(last))
	return w
}

func (w *chainWriter) blocks() int { return ceilDiv(w.chain.size/w.width, chainThreads) }

// text returns the kernel from its parameter list on.
func (w *chainWriter) text() string {
	var params []string
	for i := range 1 + len(w.params) {
		params = append(params, fmt.Sprintf(".param .u64 p%d", i))
	}
	text := fmt.Sprintf("(%s)\n{\n", strings.Join(params, ", "))
	for _, t := range []string{"pred", "u32", "u64", "s32", "s64", "f32", "f64"} {
		if n := w.registers[t]; n > 0 {
			text += fmt.Sprintf("\t.reg .%s %%%s_<%d>;\n", t, t, n)
		}
	}
	return text + w.code.String() + "done:\n\tret;\n}\n"
}

func (w *chainWriter) emit(format string, args ...any) {
	fmt.Fprintf(&w.code, "\t"+format+";\n", args...)
}

func (w *chainWriter) fresh(ptxType string) string {
	w.registers[ptxType]++
	return fmt.Sprintf("%%%s_%d", ptxType, w.registers[ptxType]-1)
}

// op emits an instruction whose result goes to a new register of the given type.
func (w *chainWriter) op(ptxType, instruction string, operands ...any) string {
	result := w.fresh(ptxType)
	w.emit("%s %s"+strings.Repeat(", %v", len(operands)), append([]any{instruction, result}, operands...)...)
	return result
}

// firstElement returns the index of the thread's first element, and ends a thread that has none.
func (w *chainWriter) firstElement() string {
	block, thread := w.op("u32", "mov.u32", "%ctaid.x"), w.op("u32", "mov.u32", "%tid.x")
	index := w.op("u64", "mad.wide.u32", block, chainThreads, w.op("u64", "cvt.u64.u32", thread))
	if w.width > 1 {
		index = w.op("u64", "mul.lo.u64", index, w.width)
	}
	w.emit("@%s bra done", w.op("pred", "setp.ge.u64", index, w.chain.size))
	return index
}

func (w *chainWriter) param(i int) string {
	return w.op("u64", "cvta.to.global.u64", w.op("u64", "ld.param.u64", fmt.Sprintf("[p%d]", i)))
}

func (w *chainWriter) element(base, index string, elementBytes int) string {
	return w.op("u64", "mad.lo.u64", index, elementBytes, base)
}

func (w *chainWriter) spread(r register) []register {
	all := make([]register, w.width)
	fill(all, r)
	return all
}

func (w *chainWriter) accessType(registers []register) string {
	return choose(len(registers) == 4, ".v4.", ".") + ptxTypes[registers[0].kind][1]
}

func list(registers []register) string {
	if len(registers) == 1 {
		return registers[0].name
	}
	return fmt.Sprintf("{%v, %v, %v, %v}", registers[0], registers[1], registers[2], registers[3])
}

func (w *chainWriter) load(v Value, base, first string) []register {
	k, elementBytes := kindOf(v.Dtype()), int(v.Dtype().Size())
	read := func(address string, n int) []register {
		registers := make([]register, n)
		for i := range registers {
			registers[i] = register{w.fresh(k.ptx()), k}
		}
		w.emit("ld.global%s %s, [%s]", w.accessType(registers), list(registers), address)
		return registers
	}
	switch {
	case v.uniform():
		return w.spread(read(base, 1)[0])
	case v.Contiguous():
		return read(w.element(base, first, elementBytes), w.width)
	}
	var registers []register
	for e := range w.width {
		offset := w.offsetOf(v.coalesced(), w.op("u64", "add.u64", first, e))
		registers = append(registers, read(w.element(base, offset, elementBytes), 1)...)
	}
	return registers
}

// offsetOf finds an element of a strided view. It divides in 32 bits where it can, which is several times cheaper.
func (w *chainWriter) offsetOf(v Value, index string) string {
	t := "u64"
	if uint64(max(v.Size(), v.array.size)) <= math.MaxUint32 {
		t, index = "u32", w.op("u32", "cvt.u32.u64", index)
	}
	offset := w.op(t, "mov."+t, 0)
	for axis := len(v.shape) - 1; axis >= 0; axis-- {
		along := index
		if axis > 0 {
			index = w.op(t, "div."+t, along, v.shape[axis])
			along = w.op(t, "sub."+t, along, w.op(t, "mul.lo."+t, index, v.shape[axis]))
		}
		offset = w.op(t, "mad.lo."+t, along, v.strides[axis], offset)
	}
	if t == "u32" {
		offset = w.op("u64", "cvt.u64.u32", offset)
	}
	return offset
}

func (w *chainWriter) immediate(v Value) register {
	data, k := v.array.constant[v.offset*int(v.Dtype().Size()):], kindOf(v.Dtype())
	var literal any = data[0]
	switch k {
	case kindFloat32:
		literal = fmt.Sprintf("0f%08X", memory.As[uint32](data)[0])
	case kindFloat64:
		literal = fmt.Sprintf("0d%016X", memory.As[uint64](data)[0])
	case kindInt32:
		literal = memory.As[int32](data)[0]
	case kindInt64:
		literal = fmt.Sprintf("0x%X", memory.As[uint64](data)[0])
	}
	return register{w.op(k.ptx(), "mov."+k.ptx(), literal), k}
}
