package cpu

import (
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

// bytesPerNano is a rough speed of copying, for the cost of tasks.
const bytesPerNano = 16

func (k transpose) Tasks(args Args) []work.Task {
	const bandRows = 256
	src, dst := memory.As[float32](args.In[0]), memory.As[float32](args.Out[0])
	bands := ceilDiv(k.Rows, bandRows)
	return []work.Task{{Items: k.Stack * bands, Cost: min(k.Rows, bandRows) * k.Cols / 2, Run: func(_ []float32, lo, hi int) {
		for item := lo; item < hi; item++ {
			matrix, row := item/bands*k.Rows*k.Cols, item%bands*bandRows
			simd.Transpose(dst[matrix+row:], src[matrix+row*k.Cols:], min(bandRows, k.Rows-row), k.Cols, k.Rows, k.Cols)
		}
	}}}
}

func (k concat) Tasks(args Args) []work.Task {
	dst := args.Out[0]
	width := len(dst) / k.Outer
	return []work.Task{{Items: k.Outer, Cost: width/bytesPerNano + 3*len(args.In), Run: func(_ []float32, lo, hi int) {
		at := 0
		for _, in := range args.In {
			piece := len(in) / k.Outer
			for i := lo; i < hi; i++ {
				copy(dst[i*width+at:], in[i*piece:(i+1)*piece])
			}
			at += piece
		}
	}}}
}

func (k embed) Tasks(args Args) []work.Task {
	src, dst := args.In[0], args.Out[0]
	width := len(dst) / k.Outer
	row := width / k.Length
	rows := len(src) / k.Outer / row
	if k.Step == 1 {
		// Neighbouring rows move as one.
		return k.tasks(dst, src, k.Start*row, rows*row, 1, 0)
	}
	return k.tasks(dst, src, k.Start*row, row, rows, k.Step*row)
}

func (k embed) tasks(dst, src []byte, first, piece, pieces, stride int) []work.Task {
	width := len(dst) / k.Outer
	return []work.Task{{Items: k.Outer, Cost: width/bytesPerNano + 3*pieces, Run: func(_ []float32, lo, hi int) {
		clear(dst[lo*width : hi*width])
		for i := lo; i < hi; i++ {
			for j := range pieces {
				copy(dst[i*width+first+j*stride:], src[(i*pieces+j)*piece:][:piece])
			}
		}
	}}}
}
