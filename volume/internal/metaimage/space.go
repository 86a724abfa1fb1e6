package metaimage

import (
	"math"
	"strings"

	"github.com/clew/clew/volume/internal/voxels"
)

var unitsMM = map[string]float64{"": 1, "?": 1, "mm": 1, "cm": 10, "um": 1e-3}

// place returns the affine of the first three of so many axes. The format's space is LPS. Of several names for one
// thing, the first is the one that ITK prefers.
func (h *header) place(axes int) (affine [4][4]float64, warnings []string) {
	spacing := h.numbers(axes, "ElementSpacing", "ElementSize")
	offset := h.numbers(axes, "Origin", "Offset", "Position", "ImagePosition")
	matrix := h.numbers(axes*axes, "TransformMatrix", "Rotation", "Orientation") // the direction of each axis in turn
	toMM, known := unitsMM[strings.ToLower(h.text("DistanceUnits"))]
	if !known {
		h.failf("DistanceUnits %.40q is not a known length; use mm, cm or um", h.text("DistanceUnits"))
	}

	spatial := min(axes, 3)
	steps, origin := [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, [3]float64{}
	for axis := range spatial {
		if matrix != nil {
			copy(steps[axis][:], matrix[axis*axes:][:spatial])
		}
	}
	if warning := doubtDirections(steps, h.text("AnatomicalOrientation"), matrix != nil); warning != "" {
		warnings = append(warnings, warning)
	}
	for axis := range spatial {
		stepMM := toMM
		if spacing != nil {
			stepMM *= spacing[axis]
		}
		for i := range steps[axis] {
			steps[axis][i] *= stepMM
		}
		if offset != nil {
			origin[axis] = toMM * offset[axis]
		}
	}
	if spacing == nil {
		warnings = append(warnings, "it has no ElementSpacing, so its voxels are taken to be of size 1")
	}
	if offset == nil {
		warnings = append(warnings, "it has no Offset, so its first voxel is taken to lie at 0,0,0")
	}
	voxels.CompleteSteps(&steps, spatial)
	return voxels.Affine(voxels.LPS, steps, origin), warnings
}

// doubtDirections returns a warning or "". Each letter of code names the side that an axis starts from. ITK derives
// the code from the matrix and never reads it; VTK leaves it unknown.
func doubtDirections(d [3][3]float64, code string, given bool) string {
	for axis, letter := range []byte(code[:min(len(code), 3)]) {
		if side := strings.IndexByte("RLAPIS", letter); side >= 0 && d[axis][side/2]*float64(1-side%2*2) <= 0 {
			return "its AnatomicalOrientation disagrees with its TransformMatrix, and is ignored as in ITK, so positions may be mirrored"
		}
	}
	switch skew := max(math.Abs(d[0][1]-d[1][0]), math.Abs(d[0][2]-d[2][0]), math.Abs(d[1][2]-d[2][1])); {
	case !given && strings.Trim(code, "?") == "":
		return "it does not say how its axes lie in the patient, so they are taken as LPS and positions may be mirrored"
	case code == "???" && skew > 1e-4:
		return "it may come from VTK, which writes the TransformMatrix transposed; it is read as ITK and 3D Slicer read it, so check its orientation"
	}
	return ""
}
