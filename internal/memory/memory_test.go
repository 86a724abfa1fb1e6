package memory

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

func TestBlocksAreAlignedAndZero(t *testing.T) {
	for _, n := range []int{0, 1, 3, 17, 1000, 3 << 19} {
		for _, block := range [][]float32{Zeros[float32](n), Dense[float32](n)} {
			assert.Equal(t, n, len(block))
			assert.Equal(t, n, cap(block))
			assert.Zero(t, uintptr(unsafe.Pointer(unsafe.SliceData(block)))%Alignment)
			assert.False(t, slices.ContainsFunc(block, func(x float32) bool { return x != 0 }))
		}
	}
}

func TestPreferHugePagesKeepsContents(t *testing.T) {
	block := make([]uint32, 3<<19)
	for i := range block {
		block[i] = uint32(i)
	}
	want := slices.Clone(block)
	for _, part := range [][]uint32{nil, block[:5], block[1:]} {
		PreferHugePages(part)
	}
	assert.True(t, slices.Equal(want, block))
}

func TestAsSharesWholeElements(t *testing.T) {
	floats := Zeros[float32](3)
	As[uint32](floats)[1] = 0x3f800000
	assert.Equal(t, []float32{0, 1, 0}, floats)
	assert.Len(t, As[byte](floats), 12)
	assert.Len(t, As[float64](floats), 1)
	assert.Empty(t, As[float64](floats[:1]))
	assert.Empty(t, As[byte, float32](nil))
}
