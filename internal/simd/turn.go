package simd

// A TurnedBox is a block whose axes may lie in any order and direction in its source.
type TurnedBox struct {
	// Size and DstStride are those of a Box.
	Size      [3]int
	DstStride [2]int
	// Element (p, r, i) comes from src[First + p*SrcStride[0] + r*SrcStride[1] + i*SrcStride[2]].
	First     int
	SrcStride [3]int
}

// TurnBox is CopyBox for a turned box. It is fast when one of the source's strides is 1 or -1.
func TurnBox(dst, src []float32, box *TurnedBox, scale, shift float32) {
	size := box.Size
	if min(size[0], size[1], size[2]) <= 0 {
		return
	}
	checkStrides(box.DstStride[0] | box.DstStride[1])
	lowest, highest := box.First, box.First
	for a, stride := range box.SrcStride {
		lowest += min((size[a]-1)*stride, 0)
		highest += max((size[a]-1)*stride, 0)
	}
	_, _, _ = src[lowest], src[highest], dst[(size[0]-1)*box.DstStride[0]+(size[1]-1)*box.DstStride[1]+size[2]-1]

	prefetchBox(src, box)
	if from := box.SrcStride; from[2] == 1 && from[0]|from[1] >= 0 {
		copyBox(dst, src[box.First:], &Box{size, box.DstStride, [2]int(from[:2])}, scale, shift)
	} else {
		turnBox(dst, src, box, scale, shift)
	}
}

func turnBoxGo(dst, src []float32, box *TurnedBox, scale, shift float32) {
	for p := range box.Size[0] {
		for r := range box.Size[1] {
			row := dst[p*box.DstStride[0]+r*box.DstStride[1]:][:box.Size[2]]
			at := box.First + p*box.SrcStride[0] + r*box.SrcStride[1]
			for i := range row {
				row[i] = float32(src[at]*scale) + shift
				at += box.SrcStride[2]
			}
		}
	}
}
