package bowel

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

type scanner struct{ pixelMM, sliceMM, blurMM, noiseHU float64 }

func newScanner(d dice) scanner {
	slices := []float64{0.6, 1, 1, 1.25, 1.5, 2, 2, 2.5, 3, 3, 4, 5}
	s := scanner{pixelMM: math.Round(d.between(9, 15)) / 10, sliceMM: slices[d.IntN(len(slices))], noiseHU: d.between(5, 30)}
	s.blurMM = d.between(0.4, 0.9) + d.sometimes(0.15, d.between(0.3, 0.8)) // as in a scan that was stored at 3 mm
	return s
}

// fineMM is the size of the voxels that a scan is painted on.
func (s scanner) fineMM() r3.Vec { return r3.Vec{X: s.pixelMM, Y: s.pixelMM, Z: min(s.sliceMM, 1.25)} }

// resampled returns values in the scanner's slices.
func (s scanner) resampled(fine grid, values []float32) *volume.Volume {
	g, step := fine, s.sliceMM/fine.stepMM.Z
	g.stepMM.Z, g.shape[0] = s.sliceMM, int(float64(fine.shape[0]-1)/step)+1
	return &volume.Volume{Shape: g.shape, Affine: g.affine(), Data: filter.Resample(values, fine.shape, g.shape, volume.Point{}, [3]float64{step, 1, 1})}
}

func (s scanner) scan(d dice, fine grid, hu []float32) *volume.Volume {
	ct := s.resampled(fine, filter.Smooth(hu, fine.shape, fine.cube(s.blurMM)))
	grain := d.between(0.3, 0.9)
	for i, x := range noise(d, ct.Shape, [3]float64{min(grain/s.sliceMM, grain), grain, grain}) {
		ct.Data[i] = float32(math.Round(float64(ct.Data[i]) + s.noiseHU*float64(x)))
	}
	return ct
}
