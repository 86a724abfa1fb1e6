package gemm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph/internal/gemm"
	"github.com/clew/clew/internal/simd/kerneltest"
)

func reference(s gemm.Spec, a, b, bias []float32) []float64 {
	c := make([]float64, s.M*s.N)
	for i := range s.M {
		for j := range s.N {
			if bias != nil {
				c[i*s.N+j] = float64(bias[j])
			}
			for k := range s.K {
				ai, bi := i*s.K+k, k*s.N+j
				if s.TransA {
					ai = k*s.M + i
				}
				if s.TransB {
					bi = j*s.K + k
				}
				c[i*s.N+j] += float64(a[ai]) * float64(b[bi])
			}
		}
	}
	return c
}

func TestProductMatchesReference(t *testing.T) {
	shapes := [][3]int{
		{1, 1, 1}, {1, 1, 700}, {1, 70, 1}, {70, 1, 1}, {0, 3, 2}, {3, 0, 2}, {5, 19, 0}, {6, 16, 4}, {64, 6, 256},
		{7, 128, 128}, {33, 47, 257}, {13, 531, 9}, {523, 17, 11}, {259, 135, 19}, {67, 35, 601}, {9, 300, 270},
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		shapes = append(shapes, [3]int{1 + rng.IntN(40), 1 + rng.IntN(40), 1 + rng.IntN(40)})
	}
	checkShapes(t, rng, shapes)
}

// TestAVX512HasTheBitsOfAVX2 leaves the comparison to kerneltest.Run. Its shapes are small enough to emulate, and
// have blocks of one to four panels.
func TestAVX512HasTheBitsOfAVX2(t *testing.T) {
	kerneltest.NeedAVX512(t)
	checkShapes(t, rand.New(rand.NewPCG(3, 4)), [][3]int{
		{1, 1, 1}, {19, 7, 259}, {5, 275, 0}, {9, 249, 13}, {3, 243, 259}, {11, 499, 5}, {2, 531, 9}, {259, 61, 3},
	})
}

// checkShapes takes M, N and K, and tries every layout of each.
func checkShapes(t *testing.T, rng *rand.Rand, shapes [][3]int) {
	for _, shape := range shapes {
		for form := range 4 {
			s := gemm.Spec{M: shape[0], N: shape[1], K: shape[2], TransA: form&1 != 0, TransB: form&2 != 0}
			t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) {
				a, b := kerneltest.Poisoned(t, s.M*s.K), kerneltest.Poisoned(t, s.K*s.N)
				c, workspace := kerneltest.Poisoned(t, s.M*s.N), kerneltest.Poisoned(t, s.Workspace())
				var bias []float32
				if rng.IntN(2) == 0 {
					bias = kerneltest.Random(t, rng, s.N)
				}
				// The operands get their values only after the tasks are built.
				tasks := s.Tasks(c, a, b, bias, workspace, 1+rng.IntN(4))
				kerneltest.Randomize(rng, a)
				kerneltest.Randomize(rng, b)
				kerneltest.Run(t, tasks, workspace, c)
				kerneltest.RequireClose(t, reference(s, a, b, bias), c, 2e-6*math.Sqrt(float64(s.K+1)), "c")
			})
		}
	}
}

func TestNaNReachesOnlyItsRowAndColumn(t *testing.T) {
	s := gemm.Spec{M: 9, N: 21, K: 5}
	a, b, c := make([]float32, s.M*s.K), make([]float32, s.K*s.N), make([]float32, s.M*s.N)
	a[7*s.K+2], b[3*s.N+18] = float32(math.NaN()), float32(math.NaN())
	kerneltest.Run(t, s.Tasks(c, a, b, nil, nil, 1), nil, c)
	for i, v := range c {
		require.Equal(t, i/s.N == 7 || i%s.N == 18, math.IsNaN(float64(v)), "element %d", i)
	}
}

// BenchmarkDense times the three products of a dense layer with (out, in) weights, and a share of zeros in A.
func BenchmarkDense(b *testing.B) {
	for _, layer := range [][3]int{
		{16, 1024, 128}, {128, 1024, 128}, {256, 1024, 128}, {256, 128, 128}, {256, 128, 7},
		{64, 4096, 256}, {64, 4096, 512}, {256, 784, 256}, {256, 256, 256},
	} {
		batch, in, out := layer[0], layer[1], layer[2]
		for _, pass := range []struct {
			name string
			gemm.Spec
		}{
			{"forward", gemm.Spec{M: batch, N: out, K: in, TransB: true}},
			{"dx", gemm.Spec{M: batch, N: in, K: out}},
			{"dw", gemm.Spec{M: out, N: in, K: batch, TransA: true}},
		} {
			for _, zeros := range []float32{0, 0.5, 0.875} {
				b.Run(fmt.Sprintf("%dx%dto%d/%s/zeros=%v", batch, in, out, pass.name, zeros), func(b *testing.B) {
					s, operand := pass.Spec, kerneltest.Operand
					a := kerneltest.Thin(rand.New(rand.NewPCG(1, 2)), operand(s.M*s.K), zeros)
					tasks := s.Tasks(operand(s.M*s.N), a, operand(s.K*s.N), nil, operand(s.Workspace()), runtime.GOMAXPROCS(0))
					kerneltest.Bench(b, tasks, 2*s.M*s.N*s.K, "GFLOP/s")
				})
			}
		}
	}
}
