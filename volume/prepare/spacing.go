package prepare

import (
	"math"
	"slices"

	"github.com/clew/clew/volume/internal/girth"
)

const (
	// The agent's step, patch and path radius suit tubes of minRadiusVox to maxRadiusVox. The built-in policy copes
	// with up to widestVox.
	minRadiusVox, maxRadiusVox, widestVox = 3.0, 4.0, 7.0
	// Loops that have merged into a solid mass seem to have its radius, which may be several times theirs.
	massVox = 2 * widestVox
	// wallMM is a little under the thinnest wall between two loops of bowel, which coarser voxels would blur away.
	wallMM = 1.8
	// The excess is how many times a mask holds the volume of a tube along its geodesic. A clean tube has under 1.2. From
	// crowdedExcess loops may have fused in it, and from fusedExcess a gap between two is only the edge of a contact.
	crowdedExcess, fusedExcess = 1.25, 1.8
	// detailVox is the least that a thin part's radius, or a gap between loops, should span.
	detailVox = 1.5
	// detailVoxels bounds the box around a tube whose spacing is made finer for such detail.
	detailVoxels = 1 << 24
)

// spacingMM returns the coarsest round spacing that suits the tube's radius, and keeps what the scan shows of it.
func (t *tube) spacingMM(scanMM [3]float64) float64 {
	finest, coarsest := slices.Min(scanMM[:]), slices.Max(scanMM[:])
	maskMM, boxMM3 := t.affine.SpacingMM(), 1000*voxelML(t.affine)*float64(t.Shape.Len())
	excess := girth.Excess(t.Shape, maskMM, func(i int) bool { return t.Inside[i] }, t.lengthMM)
	limit := min(t.thinnestMM, t.closestMM) / detailVox
	if excess > fusedExcess {
		limit = max(t.thinnestMM/detailVox, t.radiusMM/widestVox)
	}
	limit = max(limit, slices.Min(maskMM[:]), math.Cbrt(boxMM3/detailVoxels))
	if excess > crowdedExcess {
		limit = min(limit, max(wallMM, finest, t.radiusMM/massVox))
	}
	spacing := min(t.radiusMM/((minRadiusVox+maxRadiusVox)/2), limit)
	// Cubic voxels that nearly suit are kept, since resampling blurs.
	if finest > 0.9999*coarsest && minRadiusVox*coarsest <= t.radiusMM && min(t.radiusMM/maxRadiusVox, 0.875*limit) <= coarsest && coarsest <= 1.0001*limit {
		return roundDigits(coarsest, 6)
	}
	return roundDigits(spacing, 2)
}

// sharedSpacing returns the median of the subjects' own spacings.
func sharedSpacing(members []*member) float64 {
	var spacings []float64
	for _, m := range members {
		spacings = append(spacings, m.ownSpacingMM)
	}
	if median := quantile(spacings, 0.5); !slices.Contains(spacings, median) {
		return roundDigits(median, 2)
	}
	return spacings[len(spacings)/2]
}

// thinnest returns the least depth on a route, away from its ends, which may lie on the rim.
func (t *tube) thinnest(route []station) float64 {
	back := slices.Clone(route)
	slices.Reverse(back)
	least := t.radiusMM
	for i := len(stretch(route, 2*t.radiusMM)); i < len(route)-len(stretch(back, 2*t.radiusMM)); i++ {
		least = min(least, route[i].depthMM)
	}
	return least
}

// closest returns the narrowest gap, along the grid's axes, between parts of the tube that are far apart along it.
// It is +Inf if none is under a radius.
func (t *tube) closest(geodesicMM []float32) float64 {
	least, spacing, faces := math.Inf(1), t.affine.SpacingMM(), t.Faces()
	for i, set := range t.Inside {
		if !set {
			continue
		}
		for axis, step := range spacing {
			stride := faces[2*axis+1]
			if t.Inside[i+stride] {
				continue
			}
			room := t.Shape[axis] - t.Shape.Voxel(i)[axis]
			for k := 2; k < room && float64(k-1)*step < min(least, t.radiusMM); k++ {
				if beyond := i + k*stride; t.Inside[beyond] {
					if math.Abs(float64(geodesicMM[beyond]-geodesicMM[i])) > 4*t.radiusMM {
						least = float64(k-1) * step
					}
					break
				}
			}
		}
	}
	return least
}
