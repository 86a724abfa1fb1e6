package dicom

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/volume/internal/voxels"
)

const (
	// slack is how far a slice may lie from its place on the grid, in steps, since scanners round positions.
	slack = 0.1
	// widestGapMM is the most that is interpolated across, unless the slices are that thick anyway.
	widestGapMM = 12
)

// A stack lays even layers over a series' slices, from the first to the last. A tilted gantry shears it.
type stack struct {
	step   r3.Vec // from a layer to the next
	layers int
	// at says where each slice lies, in layers. It is nil if the slices are the layers.
	at       []float64
	warnings []string
}

// stack sorts the slices, and returns their grid.
func (s *series) stack() (stack, error) {
	normal := r3.Unit(r3.Cross(s.across, s.down))
	if math.IsNaN(normal.X) {
		return stack{}, errors.New("its pixel spacing or its orientation is zero")
	}
	slices.SortFunc(s.slices, func(a, b slice) int { return cmp.Compare(r3.Dot(a.position, normal), r3.Dot(b.position, normal)) })
	n, first := len(s.slices), s.slices[0].position
	gapsMM := make([]float64, n-1)
	for i := range gapsMM {
		if gapsMM[i] = r3.Dot(r3.Sub(s.slices[i+1].position, s.slices[i].position), normal); gapsMM[i] < 1e-3 {
			return stack{}, fmt.Errorf("%s and %s lie in one place, as several phases do; put one phase's files in a folder of their own",
				s.slices[i].path, s.slices[i+1].path)
		}
	}
	span := r3.Sub(s.slices[n-1].position, first)
	spanMM, shares, even := r3.Dot(span, normal), make([]float64, n), true
	for i, slice := range s.slices {
		offset := r3.Sub(slice.position, first)
		shares[i] = r3.Dot(offset, normal) / spanMM
		if asideMM := r3.Norm(r3.Sub(offset, r3.Scale(shares[i], span))); asideMM > r3.Norm(s.across)/4 {
			return stack{}, fmt.Errorf("%s lies %.1f mm aside from the line of its slices, so they are not one stack", slice.path, asideMM)
		}
		even = even && math.Abs(shares[i]*float64(n-1)-float64(i)) <= slack
	}
	if even {
		return stack{step: r3.Scale(1/float64(n-1), span), layers: n}, nil
	}

	widest, sorted := slices.Index(gapsMM, slices.Max(gapsMM)), slices.Sorted(slices.Values(gapsMM))
	usualMM := sorted[(n-2)/2]
	if gapsMM[widest] > max(widestGapMM, 1.5*usualMM) {
		return stack{}, fmt.Errorf("slices are missing: there is a gap of %.4g mm after %s, and most are %.4g mm; copy the whole series",
			gapsMM[widest], s.slices[widest].path, usualMM)
	}
	steps := math.Round(min(spanMM/max(sorted[0], usualMM/8), math.MaxInt32-1))
	for i := range shares {
		shares[i] *= steps
	}
	warning := fmt.Sprintf("its slices lie from %.4g to %.4g mm apart, so some may be missing; they are interpolated to every %.4g mm",
		sorted[0], gapsMM[widest], spanMM/steps)
	return stack{r3.Scale(1/steps, span), int(steps) + 1, shares, []string{warning}}, nil
}

func (s *series) affine(k stack) [4][4]float64 {
	array := func(v r3.Vec) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }
	return voxels.Affine(voxels.LPS, [3][3]float64{array(s.across), array(s.down), array(k.step)}, array(s.slices[0].position))
}

// spread returns the layers, each interpolated between the slices on either side of it.
func (k stack) spread(data []float32) []float32 {
	if k.at == nil {
		return data
	}
	size := len(data) / len(k.at)
	layers, i := make([]float32, k.layers*size), 0
	for layer := range k.layers {
		for i+2 < len(k.at) && k.at[i+1] <= float64(layer) {
			i++
		}
		weight := (float64(layer) - k.at[i]) / (k.at[i+1] - k.at[i])
		for p, below := range data[i*size:][:size] {
			layers[layer*size+p] = below + float32(weight*float64(data[(i+1)*size+p]-below))
		}
	}
	return layers
}
