package filter

import (
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume"
)

// Border says what lies beyond the faces of an array.
type Border int

const (
	// Nearest repeats the outermost voxels, so a face is not mistaken for a wall.
	Nearest Border = iota
	// Zero is SciPy's mode "constant".
	Zero
)

// negligible is the weight below which the ends of a band are dropped.
const negligible = 2e-6

// An operator is a banded matrix: output i is the weighted sum of the inputs in band i.
type operator []band

type band struct {
	first   int
	weights []float32
}

// newOperator builds the operator whose output i, of outputs, weighs input j by weight(i, j) for j within reach
// of centre(i).
func newOperator(outputs, inputs int, border Border, reach float64, centre func(i int) float64, weight func(i, j int) float64) operator {
	op := make(operator, outputs)
	for i := range op {
		lo, hi := int(math.Floor(centre(i)-reach)), int(math.Ceil(centre(i)+reach))
		first := min(max(lo, 0), inputs-1)
		sums := make([]float64, min(max(hi, 0), inputs-1)-first+1)
		for j := lo; j <= hi; j++ {
			if inside := min(max(j, 0), inputs-1); inside == j || border == Nearest {
				sums[inside-first] += weight(i, j)
			}
		}
		op[i] = newBand(first, sums)
	}
	return op
}

func newBand(first int, weights []float64) band {
	for len(weights) > 1 && math.Abs(weights[0]) < negligible {
		first, weights = first+1, weights[1:]
	}
	for len(weights) > 0 && math.Abs(weights[len(weights)-1]) < negligible {
		weights = weights[:len(weights)-1]
	}
	b := band{first, make([]float32, len(weights))}
	for i, w := range weights {
		b.weights[i] = float32(w)
	}
	return b
}

// then returns the operator that applies op and then next. Both must be square.
func (op operator) then(next operator) operator {
	product := make(operator, len(next))
	sums := make([]float64, len(op))
	for i, outer := range next {
		clear(sums)
		for j, w := range outer.weights {
			inner := op[outer.first+j]
			for k, v := range inner.weights {
				sums[inner.first+k] += float64(w) * float64(v)
			}
		}
		product[i] = newBand(0, sums)
	}
	return product
}

// mix applies the operator down the columns of src, a matrix of the given width.
func (op operator) mix(dst, src []float32, width int) {
	for i, b := range op {
		simd.Mix(dst[i*width:][:width], src[b.first*width:], b.weights, width)
	}
}

// A Tone sets dst to a function of src, value by value. Nil stands for a copy.
type Tone func(dst, src []float32)

// mixSlices sets dst to the band's weighted sum of the toned slices of src, each as long as dst.
func (b band) mixSlices(dst, src []float32, tone Tone, scratch *[]float32) {
	n := len(dst)
	if tone == nil {
		simd.Mix(dst, src[b.first*n:], b.weights, n)
		return
	}
	const block = 1024 // toned values stay in the cache, and the volume is never copied
	toned := slices.Grow((*scratch)[:0], len(b.weights)*block)[:len(b.weights)*block]
	*scratch = toned
	for at := 0; at < n; at += block {
		width := min(block, n-at)
		for k := range b.weights {
			tone(toned[k*block:][:width], src[(b.first+k)*n+at:][:width])
		}
		simd.Mix(dst[at:][:width], toned, b.weights, block)
	}
}

// A term is one separable filter: an operator for each of z, y and x.
type term [3]*operator

// apply filters the toned src by every term, and has combine reduce the results to one value per voxel, a slice at a time.
// Neighbouring terms that share their z operator share its work.
func apply(src []float32, tone Tone, shape volume.Shape, terms []term, combine func(dst []float32, results [][]float32)) []float32 {
	out := volume.Shape{len(*terms[0][0]), len(*terms[0][1]), len(*terms[0][2])}
	plane := out[1] * out[2]
	dst := memory.Large[float32](out.Len())
	parallel.Ranges(out[0], func(lo, hi int) {
		var toned []float32
		afterZ := make([]float32, shape[1]*shape[2])
		afterY, turned := make([]float32, out[1]*shape[2]), make([]float32, out[1]*shape[2])
		combined, results := make([]float32, plane), make([][]float32, len(terms)) // each (x, y)
		for i := range results {
			results[i] = make([]float32, plane)
		}
		for z := lo; z < hi; z++ {
			for i, t := range terms {
				if i == 0 || t[0] != terms[i-1][0] {
					(*t[0])[z].mixSlices(afterZ, src, tone, &toned)
				}
				t[1].mix(afterY, afterZ, shape[2])
				simd.Transpose(turned, afterY, out[1], shape[2], out[1], shape[2])
				t[2].mix(results[i], turned, out[1])
			}
			combine(combined, results)
			simd.Transpose(dst[z*plane:], combined, out[2], out[1], out[2], out[1])
		}
	})
	return dst
}

func applyOne(src []float32, tone Tone, shape volume.Shape, t term) []float32 {
	return apply(src, tone, shape, []term{t}, func(dst []float32, results [][]float32) { copy(dst, results[0]) })
}
