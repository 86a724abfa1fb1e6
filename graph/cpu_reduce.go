package graph

import "github.com/clew/clew/internal/simd"

// reduceKernel folds the middle axis of an (outer, length, inner) array.
type reduceKernel struct {
	fn                   Fn
	kind                 kind
	elementBytes         int
	outer, length, inner int
}

func (k reduceKernel) CPU(args Args) []Task {
	if k.inner > 1 {
		return k.acrossRows(args.Out[0].bytes, args.In[0].bytes)
	}
	switch k.kind {
	case kindFloat32:
		if k.fn == Add {
			return alongRows(k, args, sumFloat32)
		}
		return alongRows(k, args, folder[float32](k.fn))
	case kindFloat64:
		return alongRows(k, args, folder[float64](k.fn))
	case kindInt32:
		return alongRows(k, args, folder[int32](k.fn))
	case kindInt64:
		return alongRows(k, args, folder[int64](k.fn))
	}
	return alongRows(k, args, folder[uint8](k.fn))
}

func sumFloat32(row []float32) float32 { return float32(simd.Sum(row)) }

func alongRows[T number](k reduceKernel, args Args, fold func(row []T) T) []Task {
	src, dst := Data[T](args.In[0]), Data[T](args.Out[0])
	return []Task{{Items: k.outer, Cost: 2 + k.length/2, Run: func(_ []float32, lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = fold(src[i*k.length : (i+1)*k.length])
		}
	}}}
}

// folder folds a row. On bools, which are the bytes 0 and 1, And is Min and Or is Max.
func folder[T number](fn Fn) func(row []T) T {
	switch fn {
	case Min, And:
		return func(row []T) T {
			least := row[0]
			for _, x := range row {
				least = min(least, x)
			}
			return least
		}
	case Max, Or:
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
func (k reduceKernel) acrossRows(dst, src []byte) []Task {
	const groupRows = 128
	fold := loopFor(k.fn, k.kind, k.kind)
	blocks, rowBytes := ceilDiv(k.inner, blockLen), k.inner*k.elementBytes
	return []Task{{
		Items:   k.outer * blocks,
		Cost:    k.length * (4 + min(k.inner, blockLen)/8),
		Scratch: registerBytes / 4,
		Run: func(scratch []float32, lo, hi int) {
			for item := lo; item < hi; item++ {
				outer, column := item/blocks, item%blocks*blockLen
				n := min(blockLen, k.inner-column)
				total := dst[(outer*k.inner+column)*k.elementBytes:][:n*k.elementBytes]
				rows := src[(outer*k.length*k.inner+column)*k.elementBytes:]
				for first := 0; first < k.length; first += groupRows {
					group := total
					if first > 0 {
						group = slice[byte](pointerTo(scratch), len(total))
					}
					copy(group, rows[first*rowBytes:])
					for row := first + 1; row < min(first+groupRows, k.length); row++ {
						fold(pointerTo(group), pointers{pointerTo(group), pointerTo(rows[row*rowBytes:])}, n)
					}
					if first > 0 {
						fold(pointerTo(total), pointers{pointerTo(total), pointerTo(group)}, n)
					}
				}
			}
		},
	}}
}
