package prepare

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume"
)

// labelSlack is how far from its number a label may lie, as it does in a file of scaled integers.
const labelSlack = 0.01

// selectLabel returns the voxels of one structure, and its name if the file gives one.
func selectLabel(seg *volume.Volume, label string) (m *mask.Mask, name string, err error) {
	values, fractional := distinctValues(seg.Data)
	var least, greatest float32 = -math.MaxFloat32, math.MaxFloat32 // of the values wanted, which never include 0
	switch {
	case len(values) == 0 && !fractional:
		return nil, "", errors.New("the mask is empty: every voxel is 0; check that the structure is in the scan and was segmented")
	case fractional || hasRamps(seg, values):
		if least, name, err = cutGraded(seg, label, values, fractional); err != nil {
			return nil, "", err
		}
	case label != "":
		number, err := labelNumber(seg.Labels, label, values)
		if err != nil {
			return nil, "", err
		}
		if !slices.Contains(values, number) {
			return nil, "", fmt.Errorf("the mask of label %s is empty; the labels present are %s", label, listLabels(values, seg.Labels))
		}
		least, greatest, name = float32(number)-labelSlack, float32(number)+labelSlack, seg.Labels[number]
	case len(values) > 1:
		return nil, "", fmt.Errorf("it holds several labels, so a label must be chosen: %s", listLabels(values, seg.Labels))
	default:
		name = seg.Labels[values[0]]
	}
	if m = gatherRange(seg, least, greatest); m == nil {
		return nil, "", errors.New("the mask is empty: no value is above 0")
	}
	return m, name, nil
}

// pickSegment returns one segment of a file in which they overlap.
func pickSegment(file *volume.Volume, label string) (*volume.Volume, error) {
	numbers := slices.Sorted(maps.Keys(file.Labels))
	if label == "" {
		return nil, fmt.Errorf("it holds several segments, so a label must be chosen: %s", listLabels(numbers, file.Labels))
	}
	number, err := labelNumber(file.Labels, label, numbers)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(numbers, number) {
		return nil, fmt.Errorf("it has no segment %d; its segments are %s", number, listLabels(numbers, file.Labels))
	}
	return file.Segment(number), nil
}

// gatherRange returns the voxels, other than background, with values from least to greatest, or nil.
func gatherRange(seg *volume.Volume, least, greatest float32) *mask.Mask {
	return mask.Gather(seg.Shape, func(row []bool, first int) bool {
		values := seg.Data[first:][:len(row)]
		if allZero(values) {
			return false
		}
		for x, v := range values {
			row[x] = least <= v && v <= greatest && (v > labelSlack || v < -labelSlack)
		}
		return true
	})
}

// distinctValues returns the whole numbers other than 0 in data, sorted, and whether it holds fractions too.
func distinctValues(data []float32) (values []int, fractional bool) {
	seen := make(map[int]bool)
	var last float32
	for block := range slices.Chunk(data, 256) {
		if allZero(block) {
			continue
		}
		for _, v := range block {
			if v == 0 || v == last {
				continue
			}
			last = v
			if whole := math.Round(float64(v)); math.Abs(float64(v)-whole) > labelSlack {
				fractional = true
			} else if whole != 0 {
				seen[int(whole)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(seen)), fractional
}

// allZero passes quickly over the bulk of a mask. The squares are taken in float64, where none underflows.
func allZero(values []float32) bool { return simd.SumSquares(values) == 0 }

// numberNamed returns the lowest label that has the name.
func numberNamed(names map[int]string, name string) (int, bool) {
	for _, number := range slices.Sorted(maps.Keys(names)) {
		if plainName(names[number]) == plainName(name) {
			return number, true
		}
	}
	return 0, false
}

func labelNumber(names map[int]string, label string, present []int) (int, error) {
	if number, err := strconv.Atoi(label); err == nil {
		return number, nil
	}
	if number, ok := numberNamed(names, label); ok {
		return number, nil
	}
	if len(names) == 0 {
		return 0, fmt.Errorf("label %q is a name, but the file has no table of names; give one of its numbers: %s", label, listLabels(present, nil))
	}
	return 0, fmt.Errorf("no label is named %q; %sthe labels present are %s",
		label, suggest(label, slices.Sorted(maps.Values(names))), listLabels(present, names))
}

func listLabels(numbers []int, names map[int]string) string {
	var items []string
	for _, number := range numbers {
		items = append(items, strings.TrimSpace(fmt.Sprintf("%d %s", number, names[number])))
	}
	return list(items)
}
