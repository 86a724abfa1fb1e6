package graph

import "github.com/clew/clew/internal/simd"

// bytesPerNano is a rough speed of copying, for the cost of tasks.
const bytesPerNano = 16

// transposeKernel turns a stack of (rows, cols) matrices of 4-byte elements into (cols, rows) ones.
type transposeKernel struct{ stack, rows, cols int }

// asTranspose reports whether transposeKernel makes v contiguous.
func asTranspose(v Value) (transposeKernel, bool) {
	c := v.coalesced()
	if len(c.shape) == 2 {
		c.shape, c.strides = append([]int{1}, c.shape...), append([]int{c.Size()}, c.strides...)
	}
	if len(c.shape) != 3 || v.Dtype().Size() != 4 {
		return transposeKernel{}, false
	}
	k := transposeKernel{stack: c.shape[0], cols: c.shape[1], rows: c.shape[2]}
	return k, c.strides[0] == k.rows*k.cols && c.strides[1] == 1 && c.strides[2] == k.cols
}

func (k transposeKernel) CPU(args Args) []Task {
	const bandRows = 256
	src, dst := Data[float32](args.In[0]), Data[float32](args.Out[0])
	bands := ceilDiv(k.rows, bandRows)
	return []Task{{Items: k.stack * bands, Cost: min(k.rows, bandRows) * k.cols / 2, Run: func(_ []float32, lo, hi int) {
		for item := lo; item < hi; item++ {
			matrix, row := item/bands*k.rows*k.cols, item%bands*bandRows
			simd.Transpose(dst[matrix+row:], src[matrix+row*k.cols:], min(bandRows, k.rows-row), k.cols, k.rows, k.cols)
		}
	}}}
}

// concatKernel cuts each input into outer equal pieces and interleaves them.
type concatKernel struct{ outer int }

func (k concatKernel) CPU(args Args) []Task {
	dst := args.Out[0].bytes
	width := len(dst) / k.outer
	return []Task{{Items: k.outer, Cost: width/bytesPerNano + 3*len(args.In), Run: func(_ []float32, lo, hi int) {
		at := 0
		for _, in := range args.In {
			piece := len(in.bytes) / k.outer
			for i := lo; i < hi; i++ {
				copy(dst[i*width+at:], in.bytes[i*piece:(i+1)*piece])
			}
			at += piece
		}
	}}}
}

// embedKernel spreads its input over zeros along an axis of the given length.
type embedKernel struct{ outer, length, start, step int }

func (k embedKernel) CPU(args Args) []Task {
	src, dst := args.In[0].bytes, args.Out[0].bytes
	width := len(dst) / k.outer
	row := width / k.length
	rows := len(src) / k.outer / row
	if k.step == 1 {
		// Neighbouring rows move as one.
		return k.tasks(dst, src, k.start*row, rows*row, 1, 0)
	}
	return k.tasks(dst, src, k.start*row, row, rows, k.step*row)
}

func (k embedKernel) tasks(dst, src []byte, first, piece, pieces, stride int) []Task {
	width := len(dst) / k.outer
	return []Task{{Items: k.outer, Cost: width/bytesPerNano + 3*pieces, Run: func(_ []float32, lo, hi int) {
		clear(dst[lo*width : hi*width])
		for i := lo; i < hi; i++ {
			for j := range pieces {
				copy(dst[i*width+first+j*stride:], src[(i*pieces+j)*piece:][:piece])
			}
		}
	}}}
}
