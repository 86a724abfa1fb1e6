package simd

import "github.com/clew/clew/internal/simd/internal/isa"

// A Product multiplies a matrix that is addressed through tables by panels of another. For each row i, and each
// column j of the first panel,
//
//	C[CRows[i]+j] = Σ_k A[ARows[i]+Depth[k].a] * B[Depth[k].b+j] + Bias[j]
//
// With evenly spaced tables that is a matrix product. With the positions of an image in one table and the taps of
// a filter in the other it is a convolution, or its weight gradient, and the patches are never written out.
//
// An element's bits do not depend on which other rows and columns are computed with it. C must overlap nothing.
type Product struct {
	C, A         []float32
	CRows, ARows Offsets
	Depth        Steps
	// A panel of B has rows of PanelWidth values. Its columns from Cols on are read but do not matter.
	B []float32
	// A second panel starts BStride values after the first. Its columns of C follow the first's after a gap of CGap.
	BStride, CGap int
	// Repeat lets the tables of rows stand for several sets of rows. That spares a product of one panel most of the
	// loads that it spends on B and on Depth.
	Repeat Repeat
	// Bias is nil or holds at least Cols values.
	Bias []float32
	// Cols is between 1 and ProductCols().
	Cols int
	// Accumulate adds the result to C. Each sum starts from zero, so a long one done in blocks rounds less.
	Accumulate bool
	// ReLU applies that function to what is stored.
	ReLU bool
	// Activation is nil, or the output of a ReLU, laid out as C. What is stored is then 0 where that is not positive.
	Activation []float32
	// Ahead is memory that will be needed soon. It is prefetched, as far as time allows, during the product.
	Ahead []float32
}

// A Repeat adds Extra more sets of rows, each A and C values on from the one before. No field is negative.
type Repeat struct{ Extra, A, C int }

// ProductCols returns the most columns that a Product takes: two panels under AVX-512, and otherwise one.
func ProductCols() int {
	if isa.AVX512 {
		return 2 * PanelWidth
	}
	return PanelWidth
}

// Run computes the product for every row of ARows.
func (p *Product) Run() {
	rows := p.ARows.Len()
	if rows == 0 {
		return
	}
	if p.Cols < 1 || p.Cols > ProductCols() {
		panic("simd: columns do not fit a product")
	}
	lastC, lastB := p.C, p.B
	if p.Cols > PanelWidth {
		lastC, lastB = p.C[p.CGap:], p.B[p.BStride:]
	}
	checkStrides(p.Repeat.Extra | p.Repeat.A | p.Repeat.C)
	last := p.CRows.reach(rows) + p.Repeat.Extra*p.Repeat.C + p.Cols - 1
	if _ = lastC[last]; p.Activation != nil {
		_ = p.Activation[len(p.C)-len(lastC)+last]
	}
	if k := p.Depth.Len(); k > 0 {
		reach := p.Depth.farthest[k-1]
		_, _ = p.A[p.ARows.reach(rows)+p.Repeat.Extra*p.Repeat.A+int(reach[0])], lastB[int(reach[1])+PanelWidth-1]
	}
	if p.Bias != nil {
		_ = p.Bias[p.Cols-1]
	}
	done := p.run()
	if done > p.Repeat.Extra {
		return
	}
	for rest := *p; done <= rest.Repeat.Extra; done = rest.run() {
		// With no depth, A need not reach the rows.
		rest.A, rest.C = rest.A[min(done*p.Repeat.A, len(rest.A)):], rest.C[done*p.Repeat.C:]
		rest.Ahead, rest.Repeat.Extra = rest.Ahead[done*len(rest.Ahead)/(rest.Repeat.Extra+1):], rest.Repeat.Extra-done
		if p.Activation != nil {
			rest.Activation = rest.Activation[done*p.Repeat.C:]
		}
	}
}

// Work returns the number of rows times steps times panels.
func (p *Product) Work() int {
	return p.ARows.Len() * (p.Repeat.Extra + 1) * p.Depth.Len() * Panels(p.Cols)
}

// runPanel is run for the forms that take one panel, and only whole.
func (p *Product) runPanel() {
	if p.Cols == PanelWidth {
		product(p.C, p.CRows.at, p.A, p.ARows.at, p.Depth.at, p.B, p.Bias, p.Accumulate, p.Ahead)
	} else {
		p.runNarrow()
	}
	if !p.ReLU && p.Activation == nil {
		return
	}
	for _, at := range p.CRows.at[:p.ARows.Len()] {
		row := p.C[at:][:p.Cols]
		if p.ReLU {
			ReLU(row, row)
		}
		if p.Activation != nil {
			ReLUGrad(row, p.Activation[at:], row)
		}
	}
}

// ProductNanos returns a rough time for the products that make a (rows, cols) matrix, for the cost of a task.
func ProductNanos(rows, depth, cols int) int {
	const storeSteps, stepsPerNano = 4, 2
	return rows * (depth + storeSteps) * Panels(cols) / stepsPerNano
}

// stagedRows is the height of the buffer through which a narrow product goes.
const stagedRows = 24

var stagedOffsets = Strided(stagedRows, PanelWidth)

// runNarrow computes whole panels aside and keeps the columns that exist, so the kernel needs no masks.
func (p *Product) runNarrow() {
	var stage [stagedRows * PanelWidth]float32
	var wideBias [PanelWidth]float32
	var bias []float32
	if p.Bias != nil {
		copy(wideBias[:], p.Bias[:p.Cols])
		bias = wideBias[:]
	}
	for lo := 0; lo < p.ARows.Len(); lo += stagedRows {
		hi := min(lo+stagedRows, p.ARows.Len())
		product(stage[:], stagedOffsets.at, p.A, p.ARows.at[lo:hi], p.Depth.at, p.B, bias, false, nil)
		for i, at := range p.CRows.at[lo:hi] {
			dst, src := p.C[at:][:p.Cols], stage[i*PanelWidth:][:p.Cols:PanelWidth]
			if p.Accumulate {
				addGo(dst, src, dst)
			} else {
				copy(dst, src)
			}
		}
	}
}

// productGo works on half a panel's row at a time, which gives it enough independent sums to
// hide the latency of an addition.
func productGo(c []float32, cRows []int32, a []float32, aRows []int32, depth [][2]int32, b, bias []float32, accumulate bool) {
	const half = PanelWidth / 2
	for i, start := range aRows {
		// With no depth, a need not reach the rows.
		row := a[min(int(start), len(a)):]
		for j := 0; j < PanelWidth; j += half {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32
			for _, step := range depth {
				x, y := row[step[0]], (*[half]float32)(b[int(step[1])+j:])
				s0 += x * y[0]
				s1 += x * y[1]
				s2 += x * y[2]
				s3 += x * y[3]
				s4 += x * y[4]
				s5 += x * y[5]
				s6 += x * y[6]
				s7 += x * y[7]
			}
			sums, dst := []float32{s0, s1, s2, s3, s4, s5, s6, s7}, c[int(cRows[i])+j:][:half]
			if len(bias) > 0 {
				addGo(sums, sums, bias[j:])
			}
			if accumulate {
				addGo(sums, sums, dst)
			}
			copy(dst, sums)
		}
	}
}
