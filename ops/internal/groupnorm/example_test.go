package groupnorm_test

import (
	"fmt"

	"github.com/clew/clew/internal/simd/work"
	"github.com/clew/clew/ops/internal/groupnorm"
)

// Two voxels of two channels, each channel a group of its own.
func Example() {
	s := groupnorm.Spec{N: 1, Spatial: 2, Channels: 2, Groups: 2}
	x, weight, bias := []float32{1, 10, 3, 18}, []float32{1, 2}, []float32{0, 0}
	y, stats := make([]float32, 4), make([]float32, 4)

	pool := work.NewPool(2)
	defer pool.Close()
	for _, task := range s.Forward(y, stats, x, weight, bias) {
		pool.Run(&task)
	}
	fmt.Println(y, stats)
	// Output: [-1 -2 1 2] [2 1 14 0.25]
}
