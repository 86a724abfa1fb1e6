package wallmap

import (
	"math"
	"slices"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/internal/imaging/parallel"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume"
)

type entry struct {
	name    volume.WallFilter
	respond func(image []float32, shape volume.Shape) []float32
}

var table = []entry{
	{volume.WallDark, func(image []float32, shape volume.Shape) []float32 {
		return filter.Meijering(image, shape, ridgeSigmaVox, filter.Dark, filter.Nearest)
	}},
	{volume.WallBright, func(image []float32, shape volume.Shape) []float32 {
		return filter.Meijering(image, shape, ridgeSigmaVox, filter.Bright, filter.Nearest)
	}},
	{volume.WallEdge, func(image []float32, shape volume.Shape) []float32 {
		return filter.GradientMagnitude(image, shape, edgeSigmaVox)
	}},
}

// Filters lists every filter.
var Filters = func() (names []volume.WallFilter) {
	for _, e := range table {
		names = append(names, e.name)
	}
	return names
}()

// SoftTissue is the published window for the small bowel, in Hounsfield units.
var SoftTissue = [2]float64{-150, 250}

// BoundaryLevel is the median that a wall map is scaled to have on the voxels just outside its tube.
const BoundaryLevel = 0.6

const (
	ridgeSigmaVox = 1
	// An edge spreads inward as far as outward, so it takes a finer scale to leave a thin lumen clear.
	edgeSigmaVox = 0.7
)

// Response returns the unscaled response of one of Filters to a windowed image.
func Response(name volume.WallFilter, image []float32, shape volume.Shape) []float32 {
	return table[slices.Index(Filters, name)].respond(image, shape)
}

// Make returns the wall map of a windowed image, in 0..1.
func Make(image []float32, shape volume.Shape, p volume.Preparation) []float32 {
	wall := Response(p.WallFilter, image, shape)
	Rescale(wall, wall, p.WallRange)
	return wall
}

// Rescale sets dst to src with the two limits mapped to 0 and 1, and clipped there. The two may be one slice.
func Rescale(dst, src []float32, limits [2]float64) {
	tone := Window(limits)
	parallel.Ranges(len(src), func(lo, hi int) { tone(dst[lo:hi], src[lo:hi]) })
}

// Window returns the tone that Rescale applies.
func Window(limits [2]float64) filter.Tone {
	const block, largest = 1024, math.MaxFloat32 / 2 // so that the span is finite
	low, high := float32(max(limits[0], -largest)), float32(min(limits[1], largest))
	repeat := func(v float32) []float32 { return slices.Repeat([]float32{v}, block) }
	lows, spans, ones := repeat(low), repeat(max(high-low, math.SmallestNonzeroFloat32)), repeat(1)
	return func(dst, src []float32) {
		for at := 0; at < len(src); at += block {
			part := dst[at:min(at+block, len(src))]
			simd.Sub(part, src[at:], lows)
			simd.Div(part, part, spans)
			simd.ReLU(part, part)
			simd.Min(part, part, ones)
		}
	}
}
