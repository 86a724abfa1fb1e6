package prepare

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/clew/clew/volume"
)

// A graded mask passes through other values on its way from inside to outside. It may be one structure's probabilities
// or smoothed mask, which can be cut at half its height. Or it is a label map that was interpolated, which cannot be
// mended: the rim of label 20 holds every value up to 20. Only the latter is flat at several heights.

const (
	// overshoot is the most that splines raise a mask's greatest value, as a factor.
	overshoot = 1.5
	// A whole number is a plateau if leastFlat voxels, and flatShare of those that round to it, lie within flatSlack of
	// it together with their six neighbours. A smooth slope has only twice flatSlack of its voxels so near.
	flatSlack, flatShare, leastFlat = 0.05, 0.15, 8
	// Up to layerLabels labels may be true layers a voxel thick, as a vessel's wall is. If the others lie between a
	// lower and a higher neighbour in rampShare of all edge voxels, they were interpolated and rounded.
	layerLabels, rampShare = 3, 0.1
)

var errInterpolated = errors.New("it is a label map that was resampled with interpolation, so the edges of its structures hold " +
	"values between their labels; resample the original with nearest neighbours, or give it as it is, since a mask may be on any grid")

// cutGraded returns the least value inside a graded mask of one structure, and its name if label asks for it.
func cutGraded(seg *volume.Volume, label string, values []int, fractional bool) (least float32, name string, err error) {
	greatest := slices.Max(seg.Data)
	var levels []int
	if greatest > overshoot {
		slack := float32(flatSlack)
		if rings := slices.Min(seg.Data) < -greatest/20; rings && greatest < math.MaxInt8 {
			slack = 0.5 // splines leave no small structure flat
		}
		levels = plateaus(seg, slack)
	}
	height := greatest
	if len(levels) == 1 {
		height = float32(levels[0])
	}
	switch {
	case greatest <= overshoot && len(seg.Labels) > 1:
		return 0, "", errors.New("it names several labels, but holds fractions of one; save the structure's own mask, or the label map that was not interpolated")
	case len(seg.Labels) > 1, len(levels) > 1:
		return 0, "", errInterpolated
	case greatest > overshoot*height, !fractional && levels == nil:
		return 0, "", fmt.Errorf("its values grade up to %.4g, so it is neither labels nor one structure's mask; it may be a scan, "+
			"or a label map that was resampled with interpolation and not with nearest neighbours", greatest)
	case label == "":
		return max(greatest/2, 0), "", nil
	}
	number, err := labelNumber(seg.Labels, label, values)
	if err != nil {
		return 0, "", err
	}
	if !slices.Equal(levels, []int{number}) && (number != 1 || greatest > overshoot) {
		return 0, "", fmt.Errorf("it holds values that grade up to %.4g, as probabilities and interpolated masks do, and no label %s; "+
			"give no label to cut it at half of that", greatest, label)
	}
	return max(greatest/2, 0), seg.Labels[number], nil
}

// plateaus returns the whole numbers above 0 at which the volume is flat.
func plateaus(seg *volume.Volume, slack float32) (levels []int) {
	near, flat := map[int]int{}, map[int]int{}
	for v, around := range neighbourhoods(seg) {
		level := float32(math.Round(float64(v)))
		near[int(level)]++
		if max(v, slices.Max(around[:]))-level <= slack && level-min(v, slices.Min(around[:])) <= slack {
			flat[int(level)]++
		}
	}
	for level, n := range flat {
		if n >= leastFlat && float64(n) >= flatShare*float64(near[level]) {
			levels = append(levels, level)
		}
	}
	return levels
}

// hasRamps reports whether a volume of whole numbers, which has the given values, is graded.
func hasRamps(seg *volume.Volume, values []int) bool {
	if len(values) <= layerLabels+1 {
		return false
	}
	edges, between := 0, map[int]int{}
	for v, around := range neighbourhoods(seg) {
		if *around == [6]float32{v, v, v, v, v, v} {
			continue
		}
		edges++
		for axis := range 3 {
			if a, b := around[2*axis], around[2*axis+1]; min(a, b)+labelSlack < v && v < max(a, b)-labelSlack {
				between[int(v+0.5)]++
				break
			}
		}
	}
	counts, ramps := slices.Sorted(maps.Values(between)), 0
	for _, n := range counts[:max(len(counts)-layerLabels, 0)] {
		ramps += n
	}
	return float64(ramps) > rampShare*float64(edges)
}

// neighbourhoods yields each value over a half with its two neighbours along each axis, in a pair. Past the volume's
// side a voxel is its own neighbour.
func neighbourhoods(seg *volume.Volume) iter.Seq2[float32, *[6]float32] {
	depth, height, width := seg.Shape[0], seg.Shape[1], seg.Shape[2]
	rowAt := func(z, y int) []float32 {
		return seg.Data[(min(max(z, 0), depth-1)*height+min(max(y, 0), height-1))*width:][:width]
	}
	return func(yield func(float32, *[6]float32) bool) {
		var around [6]float32
		for i := range depth * height {
			z, y := i/height, i%height
			row, below, above, front, back := rowAt(z, y), rowAt(z-1, y), rowAt(z+1, y), rowAt(z, y-1), rowAt(z, y+1)
			if allZero(row) {
				continue
			}
			for x, v := range row {
				if v <= 0.5 {
					continue
				}
				around = [6]float32{below[x], above[x], front[x], back[x], row[max(x-1, 0)], row[min(x+1, width-1)]}
				if !yield(v, &around) {
					return
				}
			}
		}
	}
}
