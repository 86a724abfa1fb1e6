// Package gemm multiplies dense float32 matrices.
package gemm

import "github.com/clew/clew/internal/work"

// A Spec describes C(M,N) = op(A)(M,K) op(B)(K,N). All matrices are dense and row-major.
type Spec struct {
	M, N, K int
	// TransA says that A is stored as (K,M), and TransB that B is stored as (N,K).
	TransA, TransB bool
}

// Workspace returns the number of float32 values that Tasks needs.
func (s Spec) Workspace() int { return 0 }

// Tasks returns the tasks that set c to the product, plus bias on every row unless bias is nil.
func (s Spec) Tasks(c, a, b, bias, workspace []float32) []work.Task {
	ai, ak, bk, bj := s.K, 1, s.N, 1
	if s.TransA {
		ai, ak = 1, s.M
	}
	if s.TransB {
		bk, bj = 1, s.K
	}
	return []work.Task{{Items: s.M, Cost: s.N * s.K, Run: func(_ []float32, lo, hi int) {
		for i := lo; i < hi; i++ {
			for j := range s.N {
				var sum float32
				if bias != nil {
					sum = bias[j]
				}
				for k := range s.K {
					sum += a[i*ai+k*ak] * b[k*bk+j*bj]
				}
				c[i*s.N+j] = sum
			}
		}
	}}}
}
