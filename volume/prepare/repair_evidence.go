package prepare

import (
	"math"
	"slices"
	"sort"

	"github.com/clew/clew/volume"
)

const (
	// coreShare is how deep, as a share of the radius, a voxel must lie to be clear of the wall.
	coreShare = 0.4
	// A value is the lumen's if it is likelier times as common there as around the tube, and lies within the lumen's
	// range widened by rangeSlack of the contrast between the two.
	likelier, rangeSlack = 1.5, 0.25
	// leastLikeLumen is the share of each layer of a gap that must have such values. A wall across it is a layer that has not.
	leastLikeLumen = 0.5
)

// A gap is a proposed addition to a mask, with the voxels that tell whether the tube runs through it.
type gap struct {
	voxels   []int
	lengthMM float64

	layers        map[int][]int // its core, in layers from one side to the other
	lumen, around []int         // the core of the tube on both sides, and the outside near it
}

// bridgeIfShown adds the gap to the mask if the image shows the lumen all the way across it, and reports whether it did.
func (m *mender) bridgeIfShown(g gap) bool {
	lumen, around := m.sortedValues(g.lumen), m.sortedValues(g.around)
	if len(lumen) == 0 || len(around) == 0 || len(g.layers) == 0 {
		return false
	}
	slack := rangeSlack * math.Abs(quantile(lumen, 0.5)-quantile(around, 0.5))
	lowest, highest := quantile(lumen, 0.01)-slack, quantile(lumen, 0.99)+slack
	widest := 0
	for _, layer := range g.layers {
		widest = max(widest, len(layer))
	}
	for _, layer := range g.layers {
		if len(layer) < widest/4 {
			continue // the sliver of a slanting cut, which noise would decide
		}
		values, like := m.sortedValues(layer), 0
		for _, v := range values {
			if lowest <= v && v <= highest && commonerIn(lumen, around, v) {
				like++
			}
		}
		if float64(like) < leastLikeLumen*float64(len(values)) {
			return false
		}
	}
	m.add(volume.Bridged, g.voxels, g.lengthMM)
	return true
}

// sortedValues returns the scan's values at those of the voxels that it covers.
func (m *mender) sortedValues(voxels []int) (values []float64) {
	for _, i := range voxels {
		if v := m.toScan(m.Voxel(i)).Voxel(); m.scan.Shape.Contains(v) {
			values = append(values, float64(m.scan.Data[m.scan.Shape.Index(v)]))
		}
	}
	slices.Sort(values)
	return values
}

// commonerIn reports whether values near v are clearly commoner in one sorted sample than in another. Near is as far as
// the nearest twentieth of the first, so that it suits any scale and any mixture of gas and fluid.
func commonerIn(these, others []float64, v float64) bool {
	n := min(3+len(these)/20, len(these))
	first := sort.Search(len(these)-n, func(i int) bool { return v-these[i] <= these[i+n]-v })
	reach := max(v-these[first], these[first+n-1]-v)
	share := func(sorted []float64) float64 {
		below := sort.Search(len(sorted), func(i int) bool { return v-sorted[i] <= reach })
		upTo := sort.Search(len(sorted), func(i int) bool { return sorted[i]-v > reach })
		return float64(upTo-below) / float64(len(sorted))
	}
	return share(these) > likelier*share(others)
}
