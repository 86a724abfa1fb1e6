package env

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clew/clew/ops"
	"github.com/clew/clew/volume"
)

// coarse begins the name of a channel whose voxels are twice as large, so that its patch reaches twice as far.
const coarse = "coarse_"

// channelNames lists the built-in channels.
var channelNames = []string{"image", "wall", "path", "mask", coarse + "image", coarse + "wall", coarse + "mask"}

func standardChannels() []string { return slices.Clone(channelNames[:3]) }

func validateChannels(names []string) error {
	for i, name := range names {
		if slices.Contains(names[:i], name) || name == "" || name == coarse+"path" {
			return fmt.Errorf("channels holds %q, which is impossible or repeated: use any of %q, or the name of an array of the cases", name, channelNames)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("channels is empty: use any of %q", channelNames)
	}
	return nil
}

// ReadsMask reports whether the observation shows the case's mask.
func (g Geometry) ReadsMask() bool {
	return slices.ContainsFunc(g.sources(), func(name string) bool { return strings.TrimPrefix(name, coarse) == "mask" })
}

// arrayOf returns the array of a case that a channel shows.
func arrayOf(c *volume.Case, name string) ([]float32, error) {
	if array := map[string][]float32{"image": c.Image, "wall": c.Wall}[name]; array != nil {
		return array, nil
	}
	array, err := c.Array(name)
	if err != nil {
		return nil, fmt.Errorf("%w; a channel is such an array, a registered one, or one of %s", err, strings.Join(channelNames[:4], ", "))
	}
	return array, nil
}

// CheckChannels returns an error that names the case and the array, if it lacks one that the observation shows.
func (g Geometry) CheckChannels(c *volume.Case) error {
	for _, name := range g.sources() {
		if slices.Contains(channelNames, name) {
			continue
		}
		if _, err := arrayOf(c, strings.TrimPrefix(name, coarse)); err != nil {
			return err
		}
	}
	return nil
}

// addChannels makes the sources of the geometry's channels.
func (h *cohort) addChannels(g Geometry, hiddenShare float64) (err error) {
	h.volumes = map[string]*ops.Volumes{"image": h.image, "wall": h.wall}
	var shown [][]bool
	if g.ReadsMask() {
		shown = h.shownMasks(hiddenShare)
	}
	for _, name := range g.sources() {
		switch {
		case name == "path" || h.volumes[name] != nil:
		case name == "mask":
			h.shownMask, err = ops.NewRegions(h.shapes, shown)
		case name == coarse+"mask":
			h.volumes[name], err = h.halved(func(c, i int) float32 {
				if shown[c][i] {
					return 1
				}
				return 0
			})
		default:
			h.volumes[name], err = h.arraysNamed(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *cohort) arraysNamed(channel string) (_ *ops.Volumes, err error) {
	name, isCoarse := strings.CutPrefix(channel, coarse)
	arrays := make([][]float32, len(h.tubes))
	for i, k := range h.tubes {
		if arrays[i], err = arrayOf(k.Case, name); err != nil {
			return nil, err
		}
	}
	if isCoarse {
		return h.halved(func(c, i int) float32 { return arrays[c][i] })
	}
	return ops.NewVolumes(h.shapes, arrays)
}

// shownMasks returns the cases' masks, blank in the given share of them, spread evenly.
func (h *cohort) shownMasks(hiddenShare float64) [][]bool {
	shown := make([][]bool, len(h.tubes))
	for i, k := range h.tubes {
		if shown[i] = k.Seg; k.Seg == nil || math.Floor(float64(i+1)*hiddenShare) > math.Floor(float64(i)*hiddenShare) {
			shown[i] = make([]bool, k.Shape.Len())
		}
	}
	return shown
}

// halved returns the means of blocks of 2³ voxels, counting those beyond a volume as 0. It reads voxel i of case c.
func (h *cohort) halved(value func(c, i int) float32) (*ops.Volumes, error) {
	shapes, means := make([][3]int, len(h.shapes)), make([][]float32, len(h.shapes))
	for c, shape := range h.shapes {
		half := volume.Shape{(shape[0] + 1) / 2, (shape[1] + 1) / 2, (shape[2] + 1) / 2}
		shapes[c], means[c] = half, make([]float32, half.Len())
		for row := range shape[0] * shape[1] {
			sums := means[c][half.Index(volume.Voxel{row / shape[1] / 2, row % shape[1] / 2, 0}):]
			for x := range shape[2] {
				sums[x/2] += value(c, row*shape[2]+x) / 8
			}
		}
	}
	return ops.NewVolumes(shapes, means)
}
