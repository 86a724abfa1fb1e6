package plan

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/graph/internal/gemm"
	"github.com/clew/clew/graph/internal/node"
)

// A Call describes one launch of a kernel, which is a [Custom] or one of the descriptions in this file. Each device
// has its own code for those. Calls of equal kernels on equal inputs merge.
type Call struct {
	Kernel    any
	In, State []Value
	Out       []Type
}

// A Type is the dtype and shape of a kernel's output.
type Type struct {
	Dtype tensor.Dtype
	Shape []int
}

// Fallback runs an op through its Do method, on copies, since Do may overwrite its inputs.
type Fallback struct {
	Op  G.Op
	In  []Type
	Out Type
}

// MatMul32 and matMul64 take two matrices and, optionally, a bias.
type (
	MatMul32 struct{ gemm.Spec }
	MatMul64 struct{ gemm.Spec }
)

// Transpose turns a stack of (rows, cols) matrices of 4-byte elements into (cols, rows) ones.
type Transpose struct{ Stack, Rows, Cols int }

// asTranspose reports whether transposeKernel makes v contiguous.
func asTranspose(v Value) (Transpose, bool) {
	c := v.Coalesced()
	if len(c.Shape) == 2 {
		c.Shape, c.Strides = append([]int{1}, c.Shape...), append([]int{c.Size()}, c.Strides...)
	}
	if len(c.Shape) != 3 || v.Dtype().Size() != 4 {
		return Transpose{}, false
	}
	k := Transpose{Stack: c.Shape[0], Cols: c.Shape[1], Rows: c.Shape[2]}
	return k, c.Strides[0] == k.Rows*k.Cols && c.Strides[1] == 1 && c.Strides[2] == k.Cols
}

// Concat cuts each input into outer equal pieces and interleaves them.
type Concat struct{ Outer int }

// Embed spreads its input over zeros along an axis of the given length.
type Embed struct{ Outer, Length, Start, Step int }

// Reduce folds the middle axis of an (outer, length, inner) array.
type Reduce struct {
	Fn                   elementwise.Fn
	Kind                 elementwise.Kind
	ElementBytes         int
	Outer, Length, Inner int
}

// MaxPool takes a stack of (Height, Width) planes to (Rows, Cols) ones. It gives the largest element under each window,
// and its index in the plane as an int32: of the first, if several tie. A NaN counts as the largest.
// A window that holds only padding gives the lowest finite number, and -1.
type MaxPool struct {
	Kind                  elementwise.Kind
	Planes, Height, Width int
	Rows, Cols            int
	Down, Across          node.Window
}

// MaxPoolGrad takes a MaxPool's indices and the gradient of its result to the gradient of its input.
type MaxPoolGrad MaxPool

// Dropout takes the count of earlier draws, an int64, to Size bools that say which elements are kept.
// Element i is if word i%4 of Philox's block (i/4, Stream, count) under Seed is at least Threshold.
type Dropout struct {
	Seed, Threshold uint64
	Stream          uint32
	Size            int
}
