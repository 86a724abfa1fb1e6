package gemm_test

import (
	"fmt"

	"github.com/clew/clew/graph/internal/gemm"
	"github.com/clew/clew/internal/simd/work"
)

// A dense layer with PyTorch's (out, in) weights.
func Example() {
	s := gemm.Spec{M: 1, N: 2, K: 3, TransB: true}
	x, w, bias := []float32{1, 2, 3}, []float32{1, 0, 0, 1, 1, 1}, []float32{10, 20}
	y := make([]float32, 2)

	pool := work.NewPool(2)
	defer pool.Close()
	for _, task := range s.Tasks(y, x, w, bias, make([]float32, s.Workspace()), pool.Threads()) {
		pool.Run(&task)
	}
	fmt.Println(y)
	// Output: [11 26]
}
