package prepare

import (
	"slices"

	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
)

const (
	// filterReachVox is how far from the tube a voxel can affect a response next to it.
	filterReachVox = 8
	// coreDepthVox leaves the outermost layer, and those that touch the outside by a corner, out of the lumen.
	coreDepthVox = 2
	// poorScore is the score below which a wall map will not help an agent much.
	poorScore = 0.65
	// faintResponse is rounding error, on an image in 0..1.
	faintResponse = 1e-4

	// A tube with a visible wall has edges too, and they score about as well. The ridge is then the better map,
	// since it stays out of the lumen, so it gets this head start.
	ridgeBonus = 0.1
	// A wall is visible if it differs by wallContrast both from the lumen and from what lies beyondWallVox out.
	wallContrast  = 0.02
	beyondWallVox = 5
)

// A wallFit says how one filter responds to one subject's tube.
type wallFit struct {
	score   float64 // see CaseReport.WallScores
	bonus   float64
	centre  float64 // the upper quartile of the response on the medial axis
	outside float64 // the median response just outside the mask
}

// fitWalls tries each filter on the part of the scan that surrounds the mask.
func fitWalls(filters []volume.WallFilter, scan *volume.Volume, window [2]float64, g grid, m *mask.Mask) map[volume.WallFilter]wallFit {
	part, origin := g.part(m.Origin, m.Voxel(len(m.Inside)-1), filterReachVox)
	image, r := part.image(scan, window), findRegions(m, origin, part.shape)
	visible := r.visibleWall(image)
	fits := make(map[volume.WallFilter]wallFit)
	for _, name := range filters {
		fit := wallFit{score: 0.5}
		if len(r.outer) > 0 {
			response := wallmap.Response(name, image, part.shape)
			boundary := gather(response, r.inner)
			for i, at := range r.outer {
				boundary[i] = (boundary[i] + float64(response[at])) / 2
			}
			fit.score = chanceHigher(boundary, gather(response, r.core))
			fit.centre, fit.outside = quantile(gather(response, r.medial), 0.75), quantile(gather(response, r.outer), 0.5)
		}
		if name == visible {
			fit.bonus = ridgeBonus
		}
		fits[name] = fit
	}
	return fits
}

// regions lists positions in an image, by where they lie in a mask.
type regions struct {
	medial, core []int
	inner, outer []int // the voxels on either side of each face of the boundary, in pairs
	beyond       []int
}

// findRegions samples the mask for an image of the given shape, whose first voxel is origin.
func findRegions(m *mask.Mask, origin volume.Voxel, shape volume.Shape) (r regions) {
	inImage := func(i int) volume.Voxel {
		v := m.Voxel(i)
		return volume.Voxel{v[0] - origin[0], v[1] - origin[1], v[2] - origin[2]}
	}
	depth := m.Depth(mask.Cubes)
	for _, i := range m.Medial(depth) {
		r.medial = append(r.medial, shape.Index(inImage(i)))
	}
	for i, set := range m.Inside {
		if !set {
			continue
		}
		in := inImage(i)
		if depth[i] >= coreDepthVox {
			r.core = append(r.core, shape.Index(in))
		}
		for _, face := range m.Faces() {
			if m.Inside[i+face] {
				continue
			}
			out := inImage(i + face)
			if !shape.Contains(out) {
				continue // where the scan ends there is no wall
			}
			r.inner, r.outer = append(r.inner, shape.Index(in)), append(r.outer, shape.Index(out))
			for axis := range out {
				out[axis] += beyondWallVox * (out[axis] - in[axis])
			}
			if shape.Contains(out) {
				r.beyond = append(r.beyond, shape.Index(out))
			}
		}
	}
	if len(r.core) < len(r.medial) {
		r.core = r.medial
	}
	return r
}

// visibleWall returns the ridge filter that suits the layer around the mask, or "" if that layer is no ridge.
func (r regions) visibleWall(image []float32) volume.WallFilter {
	if len(r.beyond) == 0 {
		return ""
	}
	median := func(positions []int) float64 { return quantile(gather(image, positions), 0.5) }
	switch lumen, wall, beyond := median(r.core), median(r.outer), median(r.beyond); {
	case wall > max(lumen, beyond)+wallContrast:
		return volume.WallBright
	case wall < min(lumen, beyond)-wallContrast:
		return volume.WallDark
	}
	return ""
}

func gather(data []float32, positions []int) []float64 {
	values := make([]float64, len(positions))
	for i, at := range positions {
		values[i] = float64(data[at])
	}
	return values
}

// chanceHigher returns the chance that a random one of a exceeds a random one of b, counting a near tie as half.
func chanceHigher(a, b []float64) float64 {
	slices.Sort(b)
	halves := 0
	for _, v := range a {
		below, _ := slices.BinarySearch(b, v-faintResponse)
		notAbove, _ := slices.BinarySearch(b, v+faintResponse)
		halves += below + notAbove
	}
	return float64(halves) / (2 * float64(len(a)) * float64(len(b)))
}

// chooseWall picks the filter with the best mean score, and scales it from 0 on the axis to the standard level
// just outside the tube.
func (j *job) chooseWall() {
	r, n := &j.preparation, float64(len(j.members))
	scores := make(map[volume.WallFilter]float64)
	best := wallFit{score: -1}
	for _, name := range j.options.filters() {
		var mean wallFit
		for _, m := range j.members {
			fit := m.fits[name]
			mean = wallFit{mean.score + fit.score/n, mean.bonus + fit.bonus/n, mean.centre + fit.centre/n, mean.outside + fit.outside/n}
		}
		scores[name] = roundDigits(mean.score, 3)
		if mean.score+mean.bonus > best.score+best.bonus {
			r.WallFilter, best = name, mean
		}
	}

	// Without contrast, stretching the gap between the two would only magnify noise.
	floor := min(best.centre, best.outside/2)
	span := max(best.outside-floor, best.centre, 10*faintResponse) / wallmap.BoundaryLevel
	if j.options.Like == nil {
		r.WallRange = [2]float64{roundDigits(floor, 3), roundDigits(floor+span, 3)}
	}
	for _, m := range j.members {
		m.WallScores = scores
		if score := m.fits[r.WallFilter].score; score < poorScore {
			m.warnf("%s: the %s wall map hardly marks the boundary of %s (score %.2f, where 0.5 is chance)", m.CT, r.WallFilter, m.Seg, score)
		}
	}
}
