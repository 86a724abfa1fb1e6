package fodf

import (
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/track"
)

const (
	// floorShare is the share of the largest amplitude at a point below which others count as zero.
	floorShare = 0.1
	// batchRows is how many points share a pass over the harmonics: enough to fill the product's tiles, and so few
	// that their amplitudes stay in the first cache.
	batchRows = 16
)

// inside reports whether a point is within half a voxel of the voxel centres.
func (t *tables) inside(p *[3]float32) bool { return within32(t.shape, p) }

// stopAt returns why a streamline cannot go on to a point, or track.Going.
func (t *tables) stopAt(p *[3]float32) env.Cause {
	switch {
	case !t.inside(p):
		return env.LeftImage
	case t.stopGrid.at(t.stopMap, p) <= t.threshold:
		return env.LeftMask
	}
	return track.Going
}

// corners are the voxels around a point, with x changing fastest.
type corners struct {
	starts  [8]int
	weights [8]float32
}

// straddle returns the offsets of the voxels on each side of a coordinate, and the weight of the upper one.
func straddle(x float32, n, stride int) (lower, upper int, weight float32) {
	floor := int(x)
	if x < 0 { // and so at least -0.5
		floor = -1
	}
	return max(floor, 0) * stride, min(floor+1, n-1) * stride, x - float32(floor)
}

// surround finds the corners of a point that is inside, in an array whose voxels are stride apart.
func (t *tables) surround(c *corners, p *[3]float32, stride int) {
	x0, x1, wx := straddle(p[2], t.shape[2], stride)
	y0, y1, wy := straddle(p[1], t.shape[1], stride*t.shape[2])
	z0, z1, wz := straddle(p[0], t.shape[0], stride*t.shape[2]*t.shape[1])
	side := func(k, start int, weight float32) {
		c.starts[k], c.starts[k+1], c.weights[k], c.weights[k+1] = start+x0, start+x1, weight*(1-wx), weight*wx
	}
	side(0, z0+y0, (1-wz)*(1-wy))
	side(2, z0+y1, (1-wz)*wy)
	side(4, z1+y0, wz*(1-wy))
	side(6, z1+y1, wz*wy)
}

// evaluator returns a function that turns n rows of coefficients into rows with each kind's sums in its own fold.
func (t *tables) evaluator() func(dst, coefficients []float32, n int) {
	positions := make([]int, t.count)
	for i, k := range t.terms {
		positions[i] = int(k)
	}
	terms, inRows, outRows := simd.PackedSteps(simd.NewOffsets(positions)), simd.Strided(batchRows, t.channels), simd.Strided(batchRows, t.width)
	perFold := t.width / t.folds
	return func(dst, coefficients []float32, n int) {
		product := simd.Product{A: coefficients, ARows: inRows.Slice(0, n), CRows: outRows, BStride: t.count * simd.PanelWidth}
		for kind, start := range t.kinds[:t.folds] {
			product.Depth = terms.Slice(start, t.kinds[kind+1])
			for v := 0; v < perFold; v += product.Cols {
				product.Cols = min(simd.ProductCols(), perFold-v)
				product.C, product.B = dst[kind*perFold+v:], t.harmonics[v*t.count:]
				product.Run()
			}
		}
	}
}

// A workspace has room for a set of vertices, as bits and as a list. It holds leftovers.
type workspace struct {
	set  []uint64
	list []int32
}

// eachAmplitudes returns a loop that evaluates the fODF over the sphere at each point, and hands the result to use,
// which may overwrite it. Rows that are not wanted, or lie outside, go to skip. A nil wanted is all of them. If given is not
// nil, it holds each row's coefficients.
func (t *tables) eachAmplitudes(points [][3]float32, wanted []bool, given []float32, useNanos int, use func(row int, amplitudes []float32, room workspace), skip func(row int)) []graph.Task {
	evaluate := t.evaluator()
	run := func(scratch []float32, lo, hi int) {
		amplitudes, blended := scratch[:batchRows*t.width], scratch[batchRows*t.width:]
		spare := blended[batchRows*t.channels:]
		room := workspace{memory.As[uint64](spare[t.width:])[:t.width/simd.ConeWord], memory.As[int32](spare[:t.width])}
		var rows [batchRows]int
		var around corners
		for row, end := lo*batchRows, min(hi*batchRows, len(points)); row < end; {
			n := 0
			for ; row < end && n < batchRows; row++ {
				if wanted != nil && !wanted[row] || !t.inside(&points[row]) {
					skip(row)
					continue
				}
				if own := blended[n*t.channels:][:t.channels]; given != nil {
					copy(own, given[row*t.channels:])
				} else {
					t.surround(&around, &points[row], t.channels)
					simd.Blend(own, t.coefficients, &around.starts, &around.weights)
				}
				rows[n] = row
				n++
			}
			evaluate(amplitudes, blended, n)
			for i, row := range rows[:n] {
				own := amplitudes[i*t.width:][:t.width]
				if t.folds == mirrorings {
					simd.Hadamard(own)
				}
				use(row, own, room)
			}
		}
	}
	return []graph.Task{{
		Items: (len(points) + batchRows - 1) / batchRows, Cost: simd.ProductNanos(batchRows, t.count, t.width/t.folds) + batchRows*useNanos,
		Scratch: batchRows*(t.width+t.channels) + 2*t.width, Run: run,
	}}
}
