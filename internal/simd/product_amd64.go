//go:build !noasm

package simd

import "github.com/clew/clew/internal/simd/internal/isa"

// The heights of the kernels' tiles.
const tileRowsAVX2, tileRowsAVX512 = 6, 8

// run takes a product whose bounds have been checked, and returns how many sets of its rows it did. It calls the assembly itself where it can, because one more
// call is a few percent of a shallow product.
func (p *Product) run() (sets int) {
	cRows, aRows, depth := p.CRows.at, p.ARows.at, p.Depth.at
	switch {
	case isa.AVX512 && p.Cols > PanelWidth:
		ahead, pace := p.paced(tileRowsAVX512, 1)
		productPairAVX512(p.C, cRows, p.A, aRows, depth, p.B, p.Bias, p.Accumulate, p.ReLU, p.Activation,
			ahead, pace, p.Cols-PanelWidth, p.BStride, p.CGap)
	case isa.AVX512 && (p.Repeat.Extra == 1 || p.Repeat.Extra == 3):
		ahead, pace := p.paced(tileRowsAVX512, 2)
		productTwiceAVX512(p.C, cRows, p.A, aRows, depth, p.B, p.Bias, p.Accumulate, p.ReLU, p.Activation,
			ahead, pace, p.Cols, p.Repeat.A, p.Repeat.C-PanelWidth, isa.SplitLoads)
		return 2
	case isa.AVX512 && p.Repeat.Extra > 1:
		ahead, pace := p.paced(tileRowsAVX512, 3)
		productThriceAVX512(p.C, cRows, p.A, aRows, depth, p.B, p.Bias, p.Accumulate, p.ReLU, p.Activation,
			ahead, pace, p.Cols, p.Repeat.A, p.Repeat.C-PanelWidth, isa.SplitLoads)
		return 3
	case isa.AVX512:
		ahead, pace := p.paced(tileRowsAVX512, 1)
		productAVX512(p.C, cRows, p.A, aRows, depth, p.B, p.Bias, p.Accumulate, p.ReLU, p.Activation, ahead, pace, p.Cols, isa.SplitLoads)
	case isa.AVX2 && p.Cols == PanelWidth:
		ahead, pace := p.paced(tileRowsAVX2, 1)
		productAVX2(p.C, cRows, p.A, aRows, depth, p.B, p.Bias, p.Accumulate, p.ReLU, p.Activation, ahead, pace)
	default:
		p.runPanel()
	}
	return 1
}

// paced returns where a kernel starts to prefetch, and the bytes by which it moves on. That spreads the share of Ahead of
// so many sets of rows evenly over its prefetches, which are 2 for every 4 steps of a panel or a set, but never skips a line.
func (p *Product) paced(tileRows, sets int) (start []float32, pace int) {
	const lineBytes = 64
	prefetches := (len(p.ARows.at) + tileRows - 1) / tileRows * (len(p.Depth.at) / 4) * 2 * sets * Panels(p.Cols)
	if len(p.Ahead) == 0 || prefetches == 0 {
		// Prefetching nil would cost a page walk each time.
		return p.B, 0
	}
	return p.Ahead, min((4*len(p.Ahead)*sets/(p.Repeat.Extra+1)+prefetches-1)/prefetches, lineBytes)
}

// product is what run leaves over: narrow panels, which prefetch nothing, and processors without AVX2.
func product(c []float32, cRows []int32, a []float32, aRows []int32, depth [][2]int32, b, bias []float32,
	accumulate bool, _ []float32,
) {
	if isa.AVX2 {
		productAVX2(c, cRows, a, aRows, depth, b, bias, accumulate, false, nil, b, 0)
	} else {
		productGo(c, cRows, a, aRows, depth, b, bias, accumulate)
	}
}
