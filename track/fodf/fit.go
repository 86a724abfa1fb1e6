package fodf

import (
	_ "embed"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/track"
)

//go:embed ptx/fit.ptx
var fitPTX string

func (g *Getter) stepOnResample(lanes track.Lanes) (track.Advance, error) {
	randoms, err := lanes.Random(g.field.series.directions)
	if err != nil {
		return track.Advance{}, err
	}
	fitted, err := g.fit(lanes.Points, lanes.Active, randoms)
	if err != nil {
		return track.Advance{}, err
	}
	return g.step(lanes, nearestPeak, fitted)
}

// fit returns a fitKernel's result.
func (g *Getter) fit(inputs ...*G.Node) (*G.Node, error) {
	s := g.field.series
	out, err := g.call("Fit", fitKernel{g.sizes, s.seriesSizes}, s.table, 1, func(b *graph.Builder, in []graph.Value) []graph.Type {
		n := b.Expect("points", in[0], tensor.Float32, -1, 3)[0]
		if len(in) > 1 {
			b.Expect("active", in[1], tensor.Bool, n)
			b.Expect("random", in[2], tensor.Float32, n, s.directions)
		}
		return []graph.Type{{Dtype: tensor.Float32, Shape: []int{n, g.sizes.channels}}}
	}, inputs...)
	if err != nil {
		return nil, err
	}
	return out[0], nil
}

// A fitKernel takes points (L, 3) and, to resample, active (L) and randoms (L, directions). It gives the ODF's coefficients
// (L, channels), which are zero where there is no signal.
type fitKernel struct {
	tableSizes
	series seriesSizes
}

// A fitter is a series's table, in its parts.
type fitter struct {
	seriesSizes
	count, channels                                 int
	toHarmonics, toSignal, toODF, corrections, bias []float32
}

func (s seriesSizes) bind(table []float32, count, channels int) *fitter {
	take := func(n int) (part []float32) {
		part, table = table[:n], table[n:]
		return part
	}
	n := s.directions
	return &fitter{s, count, channels, take(n * count), take(count * n), take(2 * n * channels), take(n), take(channels)}
}

func (f *fitter) scratchLen() int { return 4*f.directions + f.count }

// The least signal, and the limits of an attenuation under CSA, as in DIPY.
const leastSignal, leastAttenuation, mostAttenuation = 1e-5, 0.001, 0.999

// fit writes the coefficients of a row of signals. With randoms, the signals are first replaced by their fit in harmonics, plus
// residuals drawn with replacement, each corrected for its leverage and centred.
func (f *fitter) fit(coefficients, scratch, row, randoms []float32) {
	n := f.directions
	signal, unweighted := row[:n], row[n]
	if !(unweighted > leastSignal) {
		clear(coefficients)
		return
	}
	terms, fitted, residuals, harmonics := scratch[:2*n], scratch[2*n:3*n], scratch[3*n:4*n], scratch[4*n:][:f.count]
	if randoms != nil {
		simd.Mix(harmonics, f.toHarmonics, signal, f.count)
		simd.Mix(fitted, f.toSignal, harmonics, n)
		sum := float32(0)
		for i := range residuals {
			residuals[i] = float32((signal[i] - fitted[i]) * f.corrections[i])
			sum += residuals[i]
		}
		for i, u := range randoms {
			fitted[i] += residuals[min(int(u*float32(n)), n-1)] - sum/float32(n)
		}
		signal = fitted
	}
	for i, x := range signal {
		e := max(x, leastSignal) / unweighted
		if f.isOPDT {
			d := -log32(max(e, 1e-30))
			terms[i], terms[n+i] = d*(1.5-d)*e, e
		} else {
			terms[i] = log32(-log32(min(max(e, leastAttenuation), mostAttenuation)))
		}
	}
	if !f.isOPDT {
		terms = terms[:n]
	}
	simd.Mix(coefficients, f.toODF, terms, f.channels)
	simd.Add(coefficients, coefficients, f.bias)
}

// log32 takes a positive normal number. It is written out so that every device rounds it alike, and is good to 2 parts in 10⁷.
func log32(x float32) float32 {
	const rootHalf = 0x3f3504f3
	bits := math.Float32bits(x)
	exponent := int32(bits-rootHalf) >> 23
	m := math.Float32frombits(bits - uint32(exponent)<<23)
	s := (m - 1) / (m + 1)
	z := s * s
	series := float32(z*(float32(z*(float32(z*(2.0/7))+2.0/5))+2.0/3)) + 2
	return float32(s*series) + float32(float32(exponent)*math.Ln2)
}

func (k fitKernel) CPU(args graph.Args) []graph.Task {
	t, in := k.bind(args.In)
	f := k.series.bind(graph.Data[float32](in[len(in)-1]), k.count, k.channels)
	points, out := graph.Data[[3]float32](in[0]), graph.Data[float32](args.Out[0])
	var active []bool
	var randoms []float32
	if len(in) > 2 {
		active, randoms = graph.Data[bool](in[1]), graph.Data[float32](in[2])
	}
	return []graph.Task{{Items: len(points), Cost: 30 * f.directions, Scratch: f.stride + f.scratchLen(), Run: func(scratch []float32, lo, hi int) {
		var around corners
		for i := lo; i < hi; i++ {
			coefficients, row := out[i*k.channels:][:k.channels], scratch[:f.stride]
			if active != nil && !active[i] || !t.inside(&points[i]) {
				clear(coefficients)
				continue
			}
			t.surround(&around, &points[i], f.stride)
			simd.Blend(row, t.coefficients, &around.starts, &around.weights)
			var own []float32
			if randoms != nil {
				own = randoms[i*f.directions:][:f.directions]
			}
			f.fit(coefficients, scratch[f.stride:], row, own)
		}
	}}}
}

func (k fitKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	s := k.series
	return k.launch(args, fitPTX, "fodf_fit", args.Out[0].Bytes/4/k.channels, 4*(5*s.directions+k.count), func(in []graph.CUDABuffer) []any {
		var active, randoms graph.CUDABuffer
		if len(in) > 2 {
			active, randoms = in[1], in[2]
		}
		return []any{args.Out[0], in[0], active, randoms, in[len(in)-1], s.directions, s.stride, s.isOPDT}
	})
}
