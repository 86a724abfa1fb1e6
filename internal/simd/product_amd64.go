//go:build !noasm

package simd

import "github.com/clew/clew/internal/simd/internal/isa"

// run takes a product whose bounds have been checked.
func (p *Product) run() {
	if !isa.AVX512 {
		p.runPanel()
		return
	}
	// For every 4 steps of a tile of 8 rows, the kernels prefetch twice to a panel.
	const tileRows = 8
	aRows, depth := p.ARows.at, p.Depth.at
	ahead, pace := paced(p.Ahead, p.B, (len(aRows)+tileRows-1)/tileRows*(len(depth)/4)*2*Panels(p.Cols))
	if p.Cols > PanelWidth {
		productPairAVX512(p.C, p.CRows.at, p.A, aRows, depth, p.B, p.Bias, p.Accumulate, ahead, pace,
			p.Cols-PanelWidth, p.BStride, p.CGap)
	} else {
		productAVX512(p.C, p.CRows.at, p.A, aRows, depth, p.B, p.Bias, p.Accumulate, ahead, pace, p.Cols)
	}
}

func product(c []float32, cRows []int32, a []float32, aRows, depth []int32, b, bias []float32,
	accumulate bool, ahead []float32,
) {
	if !isa.AVX2 {
		productGo(c, cRows, a, aRows, depth, b, bias, accumulate)
		return
	}
	// The kernel prefetches twice for every 4 steps of a tile of 6 rows.
	const tileRows = 6
	ahead, pace := paced(ahead, b, (len(aRows)+tileRows-1)/tileRows*(len(depth)/4)*2)
	productAVX2(c, cRows, a, aRows, depth, b, bias, accumulate, ahead, pace)
}

// paced returns where a kernel starts to prefetch, and the bytes by which it moves on. That spreads ahead evenly
// over its prefetches, but never skips a line.
func paced(ahead, b []float32, prefetches int) (start []float32, pace int) {
	const lineBytes = 64
	if len(ahead) == 0 || prefetches == 0 {
		// Prefetching nil would cost a page walk each time.
		return b, 0
	}
	return ahead, min((4*len(ahead)+prefetches-1)/prefetches, lineBytes)
}
