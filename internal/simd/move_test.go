package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/kerneltest"
)

func TestTransposeMovesBitsAndSparesTheGaps(t *testing.T) {
	eachForm(t, Transpose, transposeGo, func(t *testing.T, f func(dst, src []float32, _, _, _, _ int)) {
		rng := rand.New(rand.NewPCG(1, 2))
		sizes := []int{1, 3, 7, 8, 9, 16, 23, 259}
		for _, rows := range sizes {
			for _, cols := range sizes {
				dstStride, srcStride := rows+rng.IntN(3), cols+rng.IntN(3)
				got := kerneltest.Poisoned(t, (cols-1)*dstStride+rows)
				src := kerneltest.Poisoned(t, (rows-1)*srcStride+cols)
				want := slices.Clone(got)
				for r := range rows {
					for c := range cols {
						src[r*srcStride+c] = math.Float32frombits(rng.Uint32())
						want[c*dstStride+r] = src[r*srcStride+c]
					}
				}
				f(got, src, rows, cols, dstStride, srcStride)
				kerneltest.RequireSameBits(t, want, got, fmt.Sprint(rows, "x", cols))
			}
		}
	})
}

func TestCopyBoxScalesAndSparesTheGaps(t *testing.T) {
	eachForm(t, CopyBox, copyBoxGo, func(t *testing.T, f func(dst, src []float32, box *Box, scale, shift float32)) {
		rng := rand.New(rand.NewPCG(3, 4))
		for n := 1; n < 70; n++ {
			planes, rows := 1+rng.IntN(3), 1+rng.IntN(4)
			strides := func() [2]int { return [2]int{rows*(n+2) + rng.IntN(3), n + rng.IntN(3)} }
			box := Box{Size: [3]int{planes, rows, n}, DstStride: strides(), SrcStride: strides()}
			at := func(stride [2]int, row int) int { return row/rows*stride[0] + row%rows*stride[1] }
			got := kerneltest.Poisoned(t, at(box.DstStride, planes*rows-1)+n)
			src, want := kerneltest.Random(t, rng, at(box.SrcStride, planes*rows-1)+n), slices.Clone(got)
			for row := range planes * rows {
				for i := range n {
					want[at(box.DstStride, row)+i] = float32(src[at(box.SrcStride, row)+i]*0.3) - 0.7
				}
			}
			f(got, src, &box, 0.3, -0.7)
			kerneltest.RequireSameBits(t, want, got, fmt.Sprintf("%+v", box))
		}
	})
}

func TestExpandBits(t *testing.T) {
	eachForm(t, ExpandBits, expandBitsGo, func(t *testing.T, f func(dst []float32, bits []uint32, off, on float32)) {
		rng := rand.New(rand.NewPCG(5, 6))
		for n := range 97 {
			bits, got := []uint32{rng.Uint32(), rng.Uint32(), rng.Uint32()}, kerneltest.Poisoned(t, n)
			f(got, bits[:(n+31)/32], -2, 3)
			for i, v := range got {
				require.Equal(t, float32(bits[i/32]>>(i%32)&1)*5-2, v)
			}
		}
	})
}

// TestAVX512Moves brings those tests to the emulator.
func TestAVX512Moves(t *testing.T) {
	kerneltest.NeedAVX512(t)
	t.Run("Transpose", TestTransposeMovesBitsAndSparesTheGaps)
	t.Run("CopyBox", TestCopyBoxScalesAndSparesTheGaps)
	t.Run("ExpandBits", TestExpandBits)
}

func TestMovesCheckTheirBounds(t *testing.T) {
	whole, short := make([]float32, 64), make([]float32, 63)
	box := Box{Size: [3]int{2, 4, 8}, DstStride: [2]int{32, 8}, SrcStride: [2]int{32, 8}}
	require.Panics(t, func() { CopyBox(short, whole, &box, 1, 0) })
	require.Panics(t, func() { CopyBox(whole, short, &box, 1, 0) })
	box.SrcStride[1] = -8
	require.Panics(t, func() { CopyBox(whole, whole, &box, 1, 0) })
	require.Panics(t, func() { Transpose(short, whole, 8, 8, 8, 8) })
	require.Panics(t, func() { Transpose(whole, short, 8, 8, 8, 8) })
	require.Panics(t, func() { ExpandBits(whole, []uint32{0}, 0, 1) })
	require.NotPanics(t, func() { CopyBox(nil, nil, &Box{Size: [3]int{2, 0, 8}}, 1, 0) })
	require.NotPanics(t, func() { Transpose(nil, nil, 0, 8, 8, 8) })
}

func TestMovesKeepTheirArgumentsOnTheStack(t *testing.T) {
	require.Zero(t, testing.AllocsPerRun(2, func() {
		var dst, src [64]float32
		CopyBox(dst[:], src[:], &Box{Size: [3]int{1, 1, 64}}, 1, 0)
		Transpose(dst[:], src[:], 8, 8, 8, 8)
		ExpandBits(dst[:43], []uint32{1, 2}, 0, 1)
	}))
}

// BenchmarkCopyBox gathers cubes from random places of a volume that is larger than the caches.
func BenchmarkCopyBox(b *testing.B) {
	const side = 256
	volume, rng := kerneltest.Operand(side*side*side), rand.New(rand.NewPCG(7, 8))
	for _, n := range []int{8, 32} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			dst := make([]float32, n*n*n)
			box := Box{Size: [3]int{n, n, n}, DstStride: [2]int{n * n, n}, SrcStride: [2]int{side * side, side}}
			benchCall(b, 4*len(dst), "GB/s", func() {
				CopyBox(dst, volume[(rng.IntN(side-n)*side+rng.IntN(side-n))*side+rng.IntN(side-n):], &box, 2, 1)
			})
		})
	}
}
