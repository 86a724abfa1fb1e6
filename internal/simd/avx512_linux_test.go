package simd

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/kerneltest"
)

// fenced returns a copy of up to a page of values that ends where memory does. Guards show no read whose result is
// thrown away, but here it crashes.
func fenced(t *testing.T, values []float32) []float32 {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 2*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(pages)) })
	require.NoError(t, syscall.Mprotect(pages[size:], syscall.PROT_NONE))
	page := memory.As[float32](pages[:size])
	return append(page[len(page)-len(values):][:0], values...)
}

func TestAVX512TailsStopAtTheEndOfMemory(t *testing.T) {
	kerneltest.NeedAVX512(t)
	for name, c := range sliceCases() {
		for _, n := range []int{1, 15, 17, 79} {
			kerneltest.RequireAsUnderAVX2(t, fmt.Sprint(name, " of ", n), func() []float32 {
				rng, operands := rand.New(rand.NewPCG(1, 2)), make([][]float32, c.slices)
				for i := range operands {
					operands[i] = fenced(t, kerneltest.Random(t, rng, n))
				}
				c.run(operands)
				return slices.Concat(operands...)
			})
		}
	}

	rng := rand.New(rand.NewPCG(3, 4))
	for cols := 1; cols <= 2*PanelWidth; cols++ {
		p := pairedProduct(t, rng, 1+cols%9, 5, cols)
		p.B, p.Bias, p.Accumulate = fenced(t, p.B), fenced(t, kerneltest.Random(t, rng, cols)), true
		p.Activation = fenced(t, kerneltest.Random(t, rng, len(p.C)))
		kerneltest.RequireAsUnderAVX2(t, fmt.Sprint("a product of ", cols, " columns"), func() []float32 {
			p := p
			p.C = fenced(t, p.C)
			p.runByPanels()
			return p.C
		})
	}
}

func TestAVX512SparseProductStopsAtTheEndOfA(t *testing.T) {
	kerneltest.NeedAVX512(t)
	for rows := 1; rows <= 3; rows++ {
		rng := rand.New(rand.NewPCG(5, 6))
		p := randomSparseProduct(t, rng, rows)
		p.A.Values = fenced(t, p.A.Values)
		want := p.reference()
		p.Run()
		kerneltest.RequireClose(t, want, p.C.Values, 1e-5, "c")
	}
}
