package score

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// maxSamplesPerLine bounds the work for a point far outside the scan. No line inside one needs as many.
const maxSamplesPerLine = 1 << 14

// A sampled line is a polyline in millimetres, with samples that are also placed in voxels, to look up the mask.
type sampled struct {
	mm      curve.Polyline
	samples []sample
}

type sample struct {
	vox      volume.Point
	mm       r3.Vec
	weightMM float64 // the length of line that is nearer to this sample than to its neighbours
}

// newSampled needs at least one point.
func newSampled(points []volume.Point, affine volume.Affine) *sampled {
	vox, mm := curve.Of(points), make(curve.Curve, len(points))
	for i, p := range points {
		mm[i] = curve.Vec(affine.ToWorld(p))
	}
	samples := []sample{{vox: points[0], mm: mm[0]}}
	for i := 1; i < len(points); i++ {
		n := min(math.Ceil(curve.Distance(vox[i], vox[i-1])/spacingVox), maxSamplesPerLine)
		halfMM := curve.Distance(mm[i], mm[i-1]) / n / 2
		for k := 1.0; k <= n; k++ {
			at := curve.Between(vox[i-1], vox[i], k/n)
			samples[len(samples)-1].weightMM += halfMM
			samples = append(samples, sample{volume.Point{at.X, at.Y, at.Z}, curve.Between(mm[i-1], mm[i], k/n), halfMM})
		}
	}
	return &sampled{mm.Polyline(), samples}
}

// mean returns the mean over the curve's length of a value given at each sample.
func (c *sampled) mean(value func(i int) float64) float64 {
	var sum, lengthMM float64
	for i, s := range c.samples {
		sum += s.weightMM * value(i)
		lengthMM += s.weightMM
	}
	if lengthMM == 0 {
		return orZero(value(0))
	}
	return orZero(sum / lengthMM)
}
