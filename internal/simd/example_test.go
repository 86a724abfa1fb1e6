package simd_test

import (
	"fmt"

	"github.com/clew/clew/internal/simd"
)

func Example() {
	x := []float32{-3, 1, 2}
	simd.Add(x, x, []float32{1, 1, 1})
	simd.ReLU(x, x)
	fmt.Println(x, simd.Sum(x))
	// Output: [0 2 3] 5
}

// Rows that overlap turn a product into a filter.
func ExampleProduct() {
	signal, filter, out := []float32{1, 4, 9, 16}, []float32{-1, 1}, make([]float32, 3)
	panel := make([]float32, len(filter)*simd.PanelWidth)
	simd.Pack(panel, filter, len(filter), 1, 1)
	p := simd.Product{
		C: out, CRows: simd.Strided(len(out), 1),
		A: signal, ARows: simd.Strided(len(out), 1), Depth: simd.PackedSteps(simd.Strided(len(filter), 1)),
		B: panel, Cols: 1,
	}
	p.Run()
	fmt.Println(out)
	// Output: [3 5 7]
}
