package cpu

import (
	"github.com/clew/clew/graph/internal/elementwise"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/internal/simd/work"
)

func (k reduce) Tasks(args Args) []work.Task {
	if k.Inner > 1 {
		return k.acrossRows(args.Out[0], args.In[0])
	}
	switch k.Kind {
	case elementwise.Float32:
		if k.Fn == elementwise.Add {
			return alongRows(k, args, sumFloat32)
		}
		return alongRows(k, args, folder[float32](k.Fn))
	case elementwise.Float64:
		return alongRows(k, args, folder[float64](k.Fn))
	case elementwise.Int32:
		return alongRows(k, args, folder[int32](k.Fn))
	case elementwise.Int64:
		return alongRows(k, args, folder[int64](k.Fn))
	}
	return alongRows(k, args, folder[uint8](k.Fn))
}

func sumFloat32(row []float32) float32 { return float32(simd.Sum(row)) }

func alongRows[T float32 | float64 | int32 | int64 | uint8](k reduce, args Args, fold func(row []T) T) []work.Task {
	src, dst := memory.As[T](args.In[0]), memory.As[T](args.Out[0])
	return []work.Task{{Items: k.Outer, Cost: 2 + k.Length/2, Run: func(_ []float32, lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = fold(src[i*k.Length : (i+1)*k.Length])
		}
	}}}
}

// folder folds a row. On bools, which are the bytes 0 and 1, And is Min and Or is Max.
func folder[T float32 | float64 | int32 | int64 | uint8](fn elementwise.Fn) func(row []T) T {
	switch fn {
	case elementwise.Min, elementwise.And:
		return func(row []T) T {
			least := row[0]
			for _, x := range row {
				least = min(least, x)
			}
			return least
		}
	case elementwise.Max, elementwise.Or:
		return func(row []T) T {
			most := row[0]
			for _, x := range row {
				most = max(most, x)
			}
			return most
		}
	}
	return func(row []T) (sum T) {
		for _, x := range row {
			sum += x
		}
		return sum
	}
}

// acrossRows folds whole rows into each other, a block of columns at a time. It folds groups of rows first,
// which keeps the rounding error of a long sum near that of a short one.
func (k reduce) acrossRows(dst, src []byte) []work.Task {
	const groupRows = 128
	fold := elementwise.LoopFor(k.Fn, k.Kind, k.Kind)
	blocks, rowBytes := ceilDiv(k.Inner, blockLen), k.Inner*k.ElementBytes
	return []work.Task{{
		Items:   k.Outer * blocks,
		Cost:    k.Length * (4 + min(k.Inner, blockLen)/8),
		Scratch: registerBytes / 4,
		Run: func(scratch []float32, lo, hi int) {
			for item := lo; item < hi; item++ {
				outer, column := item/blocks, item%blocks*blockLen
				n := min(blockLen, k.Inner-column)
				total := dst[(outer*k.Inner+column)*k.ElementBytes:][:n*k.ElementBytes]
				rows := src[(outer*k.Length*k.Inner+column)*k.ElementBytes:]
				for first := 0; first < k.Length; first += groupRows {
					group := total
					if first > 0 {
						group = elementwise.SliceAt[byte](elementwise.AddressOf(scratch), len(total))
					}
					copy(group, rows[first*rowBytes:])
					for row := first + 1; row < min(first+groupRows, k.Length); row++ {
						fold(elementwise.AddressOf(group), elementwise.Pointers{elementwise.AddressOf(group), elementwise.AddressOf(rows[row*rowBytes:])}, n)
					}
					if first > 0 {
						fold(elementwise.AddressOf(total), elementwise.Pointers{elementwise.AddressOf(total), elementwise.AddressOf(group)}, n)
					}
				}
			}
		},
	}}
}
