package ops

import (
	_ "embed"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/update.ptx
var updatePTX string

// Assign overwrites a version of state with v, which broadcasts to it, and returns the next version.
func Assign(state, v *G.Node) (*G.Node, error) {
	return constantOp("Assign", func(b *builder, in []value) value {
		return b.Assign(in[0], in[1])
	}, input{"the state", state}, input{"the value", v})
}

// MaskedUpdate overwrites a version of state with v where the condition holds, and returns the next version.
// The condition and v broadcast to the state.
//
// It passes over the whole state, however few entries match. A chain of them, or of Selects, is one launch together
// with the arithmetic of its conditions and values.
func MaskedUpdate(state, condition, v *G.Node) (*G.Node, error) {
	return constantOp("MaskedUpdate", func(b *builder, in []value) value {
		return b.Assign(in[0], b.Map(graph.Select, in[1], in[2], in[0]))
	}, input{"the state", state}, input{"the condition", condition}, input{"the value", v})
}

// SetRow overwrites state[index] with row and returns the next version. It touches no other row.
// The index is an int32 scalar; one that is out of range writes nothing.
func SetRow(state, index, row *G.Node) (*G.Node, error) {
	return constantOp("SetRow", func(b *builder, in []value) value {
		shape := in[0].Shape()
		b.Check(len(shape) > 0, "the state is a scalar, and has no rows")
		b.Expect("the index", in[1], i32)
		b.Expect("the row", in[2], in[0].Dtype(), shape[1:]...)
		return b.Call(graph.Call{Kernel: newSetRowKernel(in[0], in[2]), State: in[:1], In: in[1:]})[0]
	}, input{"the state", state}, input{"the index", index}, input{"the row", row})
}

// setRowKernel shares out a row by its own first axis, which in a table of steps is the batch.
type setRowKernel struct{ rows, parts int }

func newSetRowKernel(state, row value) setRowKernel {
	return setRowKernel{state.Shape()[0], append(row.Shape(), 1)[0]}
}

func (setRowKernel) RowUse() rowwise.Use { return rowwise.Use{In: []int{1}} }

func (k setRowKernel) CPU(args graph.Args) []graph.Task {
	state, index, row := graph.Data[byte](args.State[0]), ints(args.In[0]), graph.Data[byte](args.In[1])
	width := len(row) / k.parts
	return []graph.Task{{Items: k.parts, Cost: width / 16, Run: func(_ []float32, lo, hi int) {
		if i := int(index[0]); 0 <= i && i < k.rows {
			copy(state[i*len(row)+lo*width:], row[lo*width:hi*width])
		}
	}}}
}

func (k setRowKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	state, index, row := args.State[0], args.In[0], args.In[1]
	unit := copyUnit(row.Bytes/k.parts, state, row)
	width := row.Bytes / unit
	return threadPerItem(updatePTX, "set_row", width, state, index, row, k.rows, width, unit)
}
