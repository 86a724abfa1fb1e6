package groupnorm

import (
	"unsafe"

	"github.com/clew/clew/internal/simd"
)

// rowValues is roughly the length of a row: enough to dwarf the cost of a call, and few enough for its sums and
// coefficients to stay in the first cache.
const rowValues = 256

// scratchPerValue counts, in float32 values, the three float64 and four float32 slices of rows.
const scratchPerValue = 3*2 + 4

// rows holds a thread's sums and coefficients for each place in a row. Callers set and read only the first voxel.
type rows struct {
	len, channels    int
	sum, dot, center []float64
	affine           simd.Affine
	gain             []float32
}

// rowLen returns the length of a row, which is a whole number of voxels.
func rowLen(spatial, channels int) int { return min(max(rowValues/channels, 1), spatial) * channels }

// newRows lays out rows of length n in a task's scratch, which is aligned well enough for float64.
func newRows(scratch []float32, n, channels int) rows {
	narrow := scratch[6*n : scratchPerValue*n]
	wide := unsafe.Slice((*float64)(unsafe.Pointer(&scratch[0])), 3*n)
	return rows{
		len: n, channels: channels,
		sum: wide[:n], dot: wide[n : 2*n], center: wide[2*n:],
		affine: simd.Affine{Center: narrow[:n], Scale: narrow[n : 2*n], Shift: narrow[2*n : 3*n]},
		gain:   narrow[3*n:],
	}
}

// takeMoments sets, for each channel of a sample, sum to the sum of a and dot to that of a (b - center).
func (r *rows) takeMoments(a, b []float32) {
	repeat(r.center, r.channels)
	clear(r.sum)
	clear(r.dot)
	for at := 0; at < len(a); at += r.len {
		simd.Moments(r.sum[:min(r.len, len(a)-at)], r.dot, a[at:], b[at:], r.center)
	}
	for at := r.channels; at < r.len; at += r.channels {
		for c := range r.channels {
			r.sum[c] += r.sum[at+c]
			r.dot[c] += r.dot[at+c]
		}
	}
}

// setAffine gives channel c the map (x - center) * scale + shift. What rounding takes from the center goes into
// the shift.
func (r *rows) setAffine(c int, center, scale, shift float64) {
	rounded := float32(center)
	r.affine.Center[c], r.affine.Scale[c] = rounded, float32(scale)
	r.affine.Shift[c] = float32(shift + (float64(rounded)-center)*scale)
}

func (r *rows) repeatAffine() {
	repeat(r.affine.Center, r.channels)
	repeat(r.affine.Scale, r.channels)
	repeat(r.affine.Shift, r.channels)
}

// repeat fills a row with copies of its first n values.
func repeat[T any](row []T, n int) {
	for n < len(row) {
		n += copy(row[n:], row[:n])
	}
}
