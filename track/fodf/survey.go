package fodf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/clew/clew/volume"
)

const (
	// A survey takes so many voxels, and their harmonics up to an order that shows any peak.
	surveyVoxels, surveyOrder = 400, 8
	// Of a large field it looks at only about mostLooked voxels to find them.
	mostLooked = 1 << 15
)

// A survey is a sample of the voxels that hold the clearest fibres.
type survey struct {
	*Field
	row    func(voxel int) []float32 // of coefficients, valid until the next call
	voxels []int
	peaks  map[Basis][]peak
}

// A peak is a voxel's highest.
type peak struct {
	along          [3]float64
	height, spread float64 // its amplitude, and the root of the mean square of all
	negative       float64 // that of the part under zero
}

// survey takes the voxels whose anisotropic part is a third of the greatest, among those where the stopping map is over 0.
func (f *Field) survey(row func(voxel int) []float32) *survey {
	s := &survey{Field: f, row: row, peaks: map[Basis][]peak{}}
	var open []int
	for i := range f.shape.Len() {
		if v := f.shape.Voxel(i); f.stopGrid.at(f.stop, &[3]float32{float32(v[0]), float32(v[1]), float32(v[2])}) > 0 {
			open = append(open, i)
		}
	}
	open = evenly(open, mostLooked)
	powers := make([]float64, len(open))
	for k, i := range open {
		powers[k] = floats.Norm(s.low(i)[1:], 2)
	}
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(powers)), func(power float64) bool { return power == 0 })
	for k, i := range open {
		if len(sorted) > 0 && powers[k] >= sorted[len(sorted)*995/1000]/3 {
			s.voxels = append(s.voxels, i)
		}
	}
	s.voxels = evenly(s.voxels, surveyVoxels)
	return s
}

// evenly returns at most n of the items, at steps of the golden ratio, which keep clear of any period of the grid.
func evenly(items []int, n int) []int {
	if len(items) <= n {
		return items
	}
	kept := make([]int, n)
	for k := range kept {
		kept[k] = items[int(math.Mod(float64(k)*math.Phi, 1)*float64(len(items)))]
	}
	return kept
}

// low returns a voxel's coefficients up to surveyOrder.
func (s *survey) low(voxel int) []float64 {
	values := make([]float64, coefficientsOf(min(s.order, surveyOrder)))
	for k, x := range s.row(voxel)[:len(values)] {
		values[k] = float64(x)
	}
	return values
}

// lowAt interpolates them, and repeats the edge of the image beyond it.
func (s *survey) lowAt(p volume.Point) []float64 {
	sum := make([]float64, coefficientsOf(min(s.order, surveyOrder)))
	for corner := range 8 {
		v, weight := volume.Voxel{}, 1.0
		for axis, x := range p {
			up := corner >> axis & 1
			v[axis], weight = min(max(int(math.Floor(x))+up, 0), s.shape[axis]-1), weight*math.Abs(float64(1-up)-(x-math.Floor(x)))
		}
		floats.AddScaled(sum, weight, s.low(s.shape.Index(v)))
	}
	return sum
}

// peaksIn returns one for each voxel.
func (s *survey) peaksIn(basis Basis) []peak {
	if s.peaks[basis] != nil {
		return s.peaks[basis]
	}
	vertices := DefaultSphere().vertices
	harmonics := make([][]float64, len(vertices))
	for v, along := range vertices {
		harmonics[v] = basis.At(min(s.order, surveyOrder), array(along))
	}
	amplitudes := make([]float64, len(vertices))
	for _, i := range s.voxels {
		coefficients := s.low(i)
		for v := range amplitudes {
			amplitudes[v] = floats.Dot(harmonics[v], coefficients)
		}
		v := floats.MaxIdx(amplitudes)
		p := peak{along: array(vertices[v]), height: amplitudes[v], spread: rootMeanSquare(amplitudes)}
		for v, a := range amplitudes {
			amplitudes[v] = min(a, 0)
		}
		p.negative = rootMeanSquare(amplitudes)
		s.peaks[basis] = append(s.peaks[basis], p)
	}
	return s.peaks[basis]
}

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// isSignal reports whether the values are all positive, as those of order 4 and up never are, but for a few in noise.
func (s *survey) isSignal() bool {
	positive := 0
	for _, i := range s.voxels {
		for _, x := range s.row(i) {
			if x > 0 {
				positive++
			}
		}
	}
	return s.order >= 4 && len(s.voxels) > 0 && float64(positive) > 0.97*float64(len(s.voxels)*coefficientsOf(s.order))
}

// cutoff is MRtrix's 0.1 for an fODF that integrates to 1 in the fullest voxels, as that program's do, and in proportion for any
// other. For a flat ODF that would be too near its peaks, so it is at most a sixth of their height. It has three digits, so that
// no processor's rounding shows.
func (s *survey) cutoff(basis Basis) float64 {
	if len(s.voxels) == 0 {
		return 0
	}
	var integrals, heights []float64
	for k, p := range s.peaksIn(basis) {
		integrals, heights = append(integrals, math.Sqrt(4*math.Pi)*s.low(s.voxels[k])[0]), append(heights, p.height)
	}
	slices.Sort(integrals)
	slices.Sort(heights)
	high := len(s.voxels) * 9 / 10
	level := min(0.1*integrals[high], heights[high]/6)
	if !(level > 0) {
		return 0
	}
	scale := math.Pow10(2 - int(math.Floor(math.Log10(level))))
	return math.Round(level*scale) / scale
}
