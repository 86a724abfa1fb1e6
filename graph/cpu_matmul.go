package graph

import "github.com/clew/clew/graph/internal/gemm"

// matMul32 and matMul64 take two matrices and, optionally, a bias.
type (
	matMul32 struct{ gemm.Spec }
	matMul64 struct{ gemm.Spec }
)

func biasOf[T float](args Args) []T {
	if len(args.In) < 3 {
		return nil
	}
	return Data[T](args.In[2])
}

func (k matMul32) CPU(args Args) []Task {
	c, workspace := Data[float32](args.Out[0]), Data[float32](args.Out[1])
	return fromWork(k.Tasks(c, Data[float32](args.In[0]), Data[float32](args.In[1]), biasOf[float32](args), workspace))
}

// CPU is plain Go: gonum's product starts goroutines and allocates.
func (k matMul64) CPU(args Args) []Task {
	a, b, c := Data[float64](args.In[0]), Data[float64](args.In[1]), Data[float64](args.Out[0])
	bias := biasOf[float64](args)
	return []Task{{Items: k.M, Cost: k.N * k.K / 2, Scratch: 2 * k.K, Run: func(scratch []float32, lo, hi int) {
		left := slice[float64](pointerTo(scratch), k.K)
		for i := lo; i < hi; i++ {
			for p := range left {
				left[p] = a[choose(k.TransA, p*k.M+i, i*k.K+p)]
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
