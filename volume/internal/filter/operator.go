// Package filter smooths, resamples and differentiates C-ordered 3D arrays.
//
// Every filter is separable, and each axis is a banded matrix with the border rule built in. An output slice is
// made from start to finish by one thread, so scratch memory is a few slices and results do not depend on the
// thread count.
package filter

import (
	"math"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/parallel"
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
	for len(weights) > 0 && math.Abs(weights[0]) < negligible {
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

// mix sets dst to the band's weighted sum of the rows of src, each as long as dst.
func (b band) mix(dst, src []float32) {
	clear(dst)
	n, w := len(dst), b.weights
	src = src[b.first*n:]
	for ; len(w) >= 4; w, src = w[4:], src[4*n:] {
		w0, w1, w2, w3 := w[0], w[1], w[2], w[3]
		s0, s1, s2, s3 := src[:n], src[n:][:n], src[2*n:][:n], src[3*n:][:n]
		for i := range dst {
			dst[i] += w0*s0[i] + w1*s1[i] + (w2*s2[i] + w3*s3[i])
		}
	}
	for j, wj := range w {
		for i, v := range src[j*n:][:n] {
			dst[i] += wj * v
		}
	}
}

// mix applies the operator down the columns of src, a matrix of the given width.
func (op operator) mix(dst, src []float32, width int) {
	for i, b := range op {
		b.mix(dst[i*width:][:width], src)
	}
}

func transpose(dst, src []float32, rows, columns int) {
	for r := range rows {
		for c, v := range src[r*columns:][:columns] {
			dst[c*rows+r] = v
		}
	}
}

// A term is one separable filter: an operator for each of z, y and x.
type term [3]*operator

// apply filters src by every term, and has combine reduce the results to one value per voxel, a slice at a time.
// Neighbouring terms that share their z operator share its work.
func apply(src []float32, shape volume.Shape, terms []term, combine func(dst []float32, results [][]float32)) []float32 {
	out := volume.Shape{len(*terms[0][0]), len(*terms[0][1]), len(*terms[0][2])}
	plane := out[1] * out[2]
	dst := make([]float32, out.Len())
	parallel.Ranges(out[0], func(lo, hi int) {
		afterZ := make([]float32, shape[1]*shape[2])
		afterY, turned := make([]float32, out[1]*shape[2]), make([]float32, out[1]*shape[2])
		combined, results := make([]float32, plane), make([][]float32, len(terms)) // each (x, y)
		for i := range results {
			results[i] = make([]float32, plane)
		}
		for z := lo; z < hi; z++ {
			for i, t := range terms {
				if i == 0 || t[0] != terms[i-1][0] {
					(*t[0])[z].mix(afterZ, src)
				}
				t[1].mix(afterY, afterZ, shape[2])
				transpose(turned, afterY, out[1], shape[2])
				t[2].mix(results[i], turned, out[1])
			}
			combine(combined, results)
			transpose(dst[z*plane:], combined, out[2], out[1])
		}
	})
	return dst
}

func applyOne(src []float32, shape volume.Shape, t term) []float32 {
	return apply(src, shape, []term{t}, func(dst []float32, results [][]float32) { copy(dst, results[0]) })
}
