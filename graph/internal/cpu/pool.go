package cpu

import (
	"math"

	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/work"
)

func (k maxPool) Tasks(args Args) []work.Task {
	if k.Kind == elementwise.Float32 {
		return pooled[float32](k, args, -math.MaxFloat32)
	}
	return pooled(k, args, -math.MaxFloat64)
}

func pooled[T float32 | float64](k maxPool, args Args, lowest T) []work.Task {
	x, y, indices := memory.As[T](args.In[0]), memory.As[T](args.Out[0]), memory.As[int32](args.Out[1])
	return []work.Task{{Items: k.Planes * k.Rows, Cost: 2 * k.Cols * k.Down.Taps * k.Across.Taps, Run: func(_ []float32, lo, hi int) {
		for row := lo; row < hi; row++ {
			plane, top := x[row/k.Rows*k.Height*k.Width:], row%k.Rows*k.Down.Stride-k.Down.Pad
			for col := range k.Cols {
				left := col*k.Across.Stride - k.Across.Pad
				most, at := lowest, -1
				for i := max(top, 0); i < min(top+k.Down.Taps, k.Height); i++ {
					for j := max(left, 0); j < min(left+k.Across.Taps, k.Width); j++ {
						if v := plane[i*k.Width+j]; at < 0 || v > most || math.IsNaN(float64(v)) {
							most, at = v, i*k.Width+j
						}
					}
				}
				y[row*k.Cols+col], indices[row*k.Cols+col] = most, int32(at)
			}
		}
	}}}
}

func (k maxPoolGrad) Tasks(args Args) []work.Task {
	if k.Kind == elementwise.Float32 {
		return unpooled[float32](k, args)
	}
	return unpooled[float64](k, args)
}

func unpooled[T float32 | float64](k maxPoolGrad, args Args) []work.Task {
	indices, dy, dx := memory.As[int32](args.In[0]), memory.As[T](args.In[1]), memory.As[T](args.Out[0])
	size, windows := k.Height*k.Width, k.Rows*k.Cols
	return []work.Task{{Items: k.Planes, Cost: size/4 + 2*windows, Run: func(_ []float32, lo, hi int) {
		clear(dx[lo*size : hi*size])
		for p := lo; p < hi; p++ {
			for w, at := range indices[p*windows : (p+1)*windows] {
				if at >= 0 {
					dx[p*size+int(at)] += dy[p*windows+w]
				}
			}
		}
	}}}
}
