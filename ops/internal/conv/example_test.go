package conv_test

import (
	"fmt"

	"github.com/clew/clew/internal/simd/work"
	"github.com/clew/clew/ops/internal/conv"
)

// A central difference along a row, with zeros beyond its ends.
func Example() {
	s := conv.Spec{
		N: 1, In: 1, Out: 1,
		Size: [3]int{1, 1, 4}, Kernel: [3]int{1, 1, 3}, Stride: [3]int{1, 1, 1}, Pad: [3]int{0, 0, 1},
	}
	x, w, y := []float32{1, 4, 9, 16}, []float32{-1, 0, 1}, make([]float32, 4)

	pool := work.NewPool(2)
	defer pool.Close()
	for _, task := range s.Forward(y, x, w, nil, make([]float32, s.ForwardWorkspace())) {
		pool.Run(&task)
	}
	fmt.Println(y)
	// Output: [4 8 12 -9]
}
