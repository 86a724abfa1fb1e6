package gpu

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/plan"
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
	chain *plan.Chain
	// params lists the inputs that are passed by address, after the output. The others are immediates.
	params    []int
	width     int // elements for each thread
	blocks    int
	calls     []string
	code      strings.Builder
	registers map[string]int // how many of each type
}

// A register holds a value of a kind. Bytes and bools are held as s32.
type register struct {
	name string
	kind elementwise.Kind
}

func (r register) String() string { return r.name }

// ptxTypes holds each kind's type in a register and in memory.
var ptxTypes = map[elementwise.Kind][2]string{
	elementwise.Float32: {"f32", "f32"}, elementwise.Float64: {"f64", "f64"}, elementwise.Int32: {"s32", "s32"}, elementwise.Int64: {"s64", "s64"},
	elementwise.Uint8: {"s32", "u8"}, elementwise.Bool: {"s32", "u8"},
}

func ptxType(k elementwise.Kind) string { return ptxTypes[k][0] }

// writeChain gives each block of a group its rows' elements. With a nil group, there is a thread for each.
func writeChain(c *plan.Chain, g *plan.Group) *chainWriter {
	w := &chainWriter{chain: c, width: 1, registers: map[string]int{}}
	result := c.Links[len(c.Links)-1].Result
	wide := g == nil && c.Size >= wideChain && c.Size%4 == 0 && result.Dtype.Size() == 4
	for i, v := range c.In {
		if v.Array.Constant == nil || !v.Uniform() {
			w.params = append(w.params, i)
		}
		wide = wide && (!v.Contiguous() || v.Dtype().Size() == 4 && v.Offset%4 == 0)
	}
	if wide {
		w.width = 4
	}

	var first string
	if g == nil {
		w.blocks = ceilDiv(c.Size/w.width, chainThreads)
		first = w.firstElement()
	} else {
		w.blocks = blocksOf(g)
		first = w.beginShare()
	}
	values := make([][]register, len(c.In)) // by operand, then by element
	param := 0
	for i, v := range c.In {
		if v.Array.Constant != nil && v.Uniform() {
			values[i] = w.spread(w.immediate(v))
		} else {
			param++
			values[i] = w.load(v, w.param(param), first)
		}
	}
	for _, l := range c.Links {
		results := make([]register, w.width)
		for e := range results {
			var operands []register
			for _, operand := range l.Operands {
				operands = append(operands, values[operand][e])
			}
			results[e] = w.apply(l.Fn, elementwise.KindOf(l.Result.Dtype), operands)
		}
		values = append(values, results)
	}
	last := values[len(values)-1]
	w.emit("st.global%s [%s], %s", w.accessType(last), w.element(w.param(0), first, int(result.Dtype.Size())), list(last))
	if g != nil {
		w.emit("add.u64 %s, %[1]s, %d", first, chainThreads)
		w.emit("bra next")
	}
	return w
}

// text returns the kernel from its parameter list on.
func (w *chainWriter) text() string {
	text := fmt.Sprintf("(%s)\n{\n", paramList(1+len(w.params)))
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

func (w *chainWriter) fresh(t string) string {
	w.registers[t]++
	return fmt.Sprintf("%%%s_%d", t, w.registers[t]-1)
}

// op emits an instruction whose result goes to a new register of the given type.
func (w *chainWriter) op(t, instruction string, operands ...any) string {
	result := w.fresh(t)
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
	w.emit("@%s bra done", w.op("pred", "setp.ge.u64", index, w.chain.Size))
	return index
}

// beginShare opens the loop over a block's elements, and returns the index of the thread's next.
func (w *chainWriter) beginShare() string {
	share := w.chain.Size / w.blocks
	start := w.op("u64", "mul.wide.u32", w.op("u32", "mov.u32", "%ctaid.x"), share)
	end := w.op("u64", "add.u64", start, share)
	index := w.op("u64", "add.u64", start, w.op("u64", "cvt.u64.u32", w.op("u32", "mov.u32", "%tid.x")))
	w.code.WriteString("next:\n")
	w.emit("@%s bra done", w.op("pred", "setp.ge.u64", index, end))
	return index
}

func (w *chainWriter) param(i int) string {
	return w.op("u64", "cvta.to.global.u64", w.op("u64", "ld.param.u64", fmt.Sprintf("[p%d]", i)))
}

func (w *chainWriter) element(base, index string, elementBytes int) string {
	return w.op("u64", "mad.lo.u64", index, elementBytes, base)
}

func (w *chainWriter) spread(r register) []register {
	return slices.Repeat([]register{r}, w.width)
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

func (w *chainWriter) load(v plan.Value, base, first string) []register {
	k, elementBytes := elementwise.KindOf(v.Dtype()), int(v.Dtype().Size())
	read := func(address string, n int) []register {
		registers := make([]register, n)
		for i := range registers {
			registers[i] = register{w.fresh(ptxType(k)), k}
		}
		w.emit("ld.global%s %s, [%s]", w.accessType(registers), list(registers), address)
		return registers
	}
	switch {
	case v.Uniform():
		return w.spread(read(base, 1)[0])
	case v.Contiguous():
		return read(w.element(base, first, elementBytes), w.width)
	}
	var registers []register
	for e := range w.width {
		offset := w.offsetOf(v.Coalesced(), w.op("u64", "add.u64", first, e))
		registers = append(registers, read(w.element(base, offset, elementBytes), 1)...)
	}
	return registers
}

// offsetOf finds an element of a strided view. It divides in 32 bits where it can, which is several times cheaper.
func (w *chainWriter) offsetOf(v plan.Value, index string) string {
	t := "u64"
	if uint64(max(v.Size(), v.Array.Size)) <= math.MaxUint32 {
		t, index = "u32", w.op("u32", "cvt.u32.u64", index)
	}
	offset := w.op(t, "mov."+t, 0)
	for axis := len(v.Shape) - 1; axis >= 0; axis-- {
		along := index
		if axis > 0 {
			index = w.op(t, "div."+t, along, v.Shape[axis])
			along = w.op(t, "sub."+t, along, w.op(t, "mul.lo."+t, index, v.Shape[axis]))
		}
		offset = w.op(t, "mad.lo."+t, along, v.Strides[axis], offset)
	}
	if t == "u32" {
		offset = w.op("u64", "cvt.u64.u32", offset)
	}
	return offset
}

func (w *chainWriter) immediate(v plan.Value) register {
	data, k := v.Array.Constant[v.Offset*int(v.Dtype().Size()):], elementwise.KindOf(v.Dtype())
	var literal any = data[0]
	switch k {
	case elementwise.Float32:
		literal = fmt.Sprintf("0f%08X", memory.As[uint32](data)[0])
	case elementwise.Float64:
		literal = fmt.Sprintf("0d%016X", memory.As[uint64](data)[0])
	case elementwise.Int32:
		literal = memory.As[int32](data)[0]
	case elementwise.Int64:
		literal = fmt.Sprintf("0x%X", memory.As[uint64](data)[0])
	}
	return register{w.op(ptxType(k), "mov."+ptxType(k), literal), k}
}
