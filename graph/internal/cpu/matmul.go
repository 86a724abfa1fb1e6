package cpu

import (
	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/work"
)

func biasOf[T float32 | float64](args Args) []T {
	if len(args.In) < 3 {
		return nil
	}
	return memory.As[T](args.In[2])
}

func (k matMul32) Tasks(args Args) []work.Task {
	c, workspace := memory.As[float32](args.Out[0]), memory.As[float32](args.Out[1])
	return k.Spec.Tasks(c, memory.As[float32](args.In[0]), memory.As[float32](args.In[1]), biasOf[float32](args), workspace, args.Threads)
}

// Tasks is plain Go: gonum's product starts goroutines and allocates.
func (k matMul64) Tasks(args Args) []work.Task {
	a, b, c := memory.As[float64](args.In[0]), memory.As[float64](args.In[1]), memory.As[float64](args.Out[0])
	bias := biasOf[float64](args)
	return []work.Task{{Items: k.M, Cost: k.N * k.K / 2, Scratch: 2 * k.K, Run: func(scratch []float32, lo, hi int) {
		left := elementwise.SliceAt[float64](elementwise.AddressOf(scratch), k.K)
		for i := lo; i < hi; i++ {
			if k.TransA {
				for p := range left {
					left[p] = a[p*k.M+i]
				}
			} else {
				copy(left, a[i*k.K:])
			}
			row := c[i*k.N : (i+1)*k.N]
			clear(row)
			copy(row, bias)
			if k.TransB {
				for j := range row {
					sum := 0.0
					for p, x := range b[j*k.K : (j+1)*k.K] {
						sum += left[p] * x
					}
					row[j] += sum
				}
				continue
			}
			for p, scale := range left {
				for j, x := range b[p*k.N : (p+1)*k.N] {
					row[j] += scale * x
				}
			}
		}
	}}}
}
