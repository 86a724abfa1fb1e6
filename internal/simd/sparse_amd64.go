//go:build !noasm

package simd

import "github.com/clew/clew/internal/simd/internal/isa"

func sparseCols() int {
	const vectors = 8
	return vectors * widestFor(vectorWidth512)
}

func (p *SparseProduct) run() {
	if isa.AVX512 {
		sparseProductAVX512(p.C.Values, p.Start.Values, p.Addend.Values, p.Activation, p.A.Values, p.B, p.Ahead.Values,
			p.Rows, p.C.Stride, p.Start.Stride, p.Addend.Stride, p.A.Stride, p.Ahead.Stride, p.AheadGap, p.ReLU)
		return
	}
	sparseProductAVX2(p.C.Values, p.Start.Values, p.Addend.Values, p.Activation, p.A.Values, p.B, p.Ahead.Values,
		p.Rows, p.C.Stride, p.Start.Stride, p.Addend.Stride, p.A.Stride, p.Ahead.Stride, p.AheadGap, p.ReLU)
}
