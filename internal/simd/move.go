package simd

// Transpose sets dst[c*dstStride+r] to src[r*srcStride+c] for every r below rows and c below cols. It moves bits
// unchanged, so it serves any 32-bit type. The slices must not overlap.
func Transpose(dst, src []float32, rows, cols, dstStride, srcStride int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	checkStrides(dstStride | srcStride)
	_, _ = dst[(cols-1)*dstStride+rows-1], src[(rows-1)*srcStride+cols-1]
	transpose(dst, src, rows, cols, dstStride, srcStride)
}

// A Box is a three-dimensional block that is contiguous along its rows.
type Box struct {
	// Size is the number of planes, the rows in a plane, and the length of a row.
	Size [3]int
	// DstStride and SrcStride are the distances between planes and between rows. They are not negative.
	DstStride, SrcStride [2]int
}

// CopyBox sets the box at the start of dst to the one at the start of src, times scale, plus shift. The boxes
// must not overlap. The product is rounded before the sum, so the result is the same on every machine.
func CopyBox(dst, src []float32, box *Box, scale, shift float32) {
	planes, rows, n := box.Size[0], box.Size[1], box.Size[2]
	if planes <= 0 || rows <= 0 || n <= 0 {
		return
	}
	checkStrides(box.DstStride[0] | box.DstStride[1] | box.SrcStride[0] | box.SrcStride[1])
	_ = dst[(planes-1)*box.DstStride[0]+(rows-1)*box.DstStride[1]+n-1]
	_ = src[(planes-1)*box.SrcStride[0]+(rows-1)*box.SrcStride[1]+n-1]
	copyBox(dst, src, box, scale, shift)
}

// ExpandBits sets dst[i] to on where bit i%32 of bits[i/32] is set, and to off elsewhere.
func ExpandBits(dst []float32, bits []uint32, off, on float32) {
	expandBits(dst, bits[:(len(dst)+31)/32:len(bits)], off, on)
}

// checkStrides takes the bitwise or of some strides. With none negative, the last element is the farthest, so
// one bounds check covers all that the assembly touches.
func checkStrides(union int) {
	if union < 0 {
		panic("simd: negative stride")
	}
}

func transposeGo(dst, src []float32, rows, cols, dstStride, srcStride int) {
	for r := range rows {
		for c, v := range src[r*srcStride:][:cols] {
			dst[c*dstStride+r] = v
		}
	}
}

func copyBoxGo(dst, src []float32, box *Box, scale, shift float32) {
	for p := range box.Size[0] {
		for r := range box.Size[1] {
			to := dst[p*box.DstStride[0]+r*box.DstStride[1]:][:box.Size[2]]
			for i, v := range src[p*box.SrcStride[0]+r*box.SrcStride[1]:][:len(to)] {
				to[i] = float32(v*scale) + shift
			}
		}
	}
}

func expandBitsGo(dst []float32, bits []uint32, off, on float32) {
	values := [2]float32{off, on}
	for i := range dst {
		dst[i] = values[bits[i/32]>>(i%32)&1]
	}
}
