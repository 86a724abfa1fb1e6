package simd

// PanelWidth is the number of columns in a panel, which is the form in which a Product reads B.
const PanelWidth = 16

// Panels returns the number of panels that cover the given number of columns.
func Panels(cols int) int { return (cols + PanelWidth - 1) / PanelWidth }

// Pack copies the (depth, cols) matrix at the start of src, whose rows are stride apart, into dst as
// (Panels(cols), depth, PanelWidth). Spare columns become zero, since leftovers might be subnormal and slow.
func Pack(dst, src []float32, depth, cols, stride int) {
	whole, rest := cols/PanelWidth, cols%PanelWidth
	CopyBox(dst, src, &Box{
		Size:      [3]int{whole, depth, PanelWidth},
		DstStride: [2]int{depth * PanelWidth, PanelWidth},
		SrcStride: [2]int{PanelWidth, stride},
	}, 1, 0)
	if rest > 0 {
		last := dst[whole*depth*PanelWidth:][:depth*PanelWidth]
		clear(last)
		CopyBox(last, src[whole*PanelWidth:], &Box{
			Size:      [3]int{1, depth, rest},
			DstStride: [2]int{0, PanelWidth},
			SrcStride: [2]int{0, stride},
		}, 1, 0)
	}
}

// PackTransposed is Pack for a matrix that is stored as (cols, depth).
func PackTransposed(dst, src []float32, depth, cols, stride int) {
	for j := 0; j < cols; j += PanelWidth {
		panel, width := dst[j*depth:][:depth*PanelWidth], min(PanelWidth, cols-j)
		if width < PanelWidth {
			clear(panel)
		}
		Transpose(panel, src[j*stride:], width, depth, PanelWidth, stride)
	}
}
