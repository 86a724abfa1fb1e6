package nrrd

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clew/clew/volume/internal/voxels"
)

// toRAS holds the signs that turn each of the patient's spaces into RAS.
var toRAS = map[string][3]float64{
	"right-anterior-superior": {1, 1, 1}, "ras": {1, 1, 1},
	"left-anterior-superior": {-1, 1, 1}, "las": {-1, 1, 1},
	"left-posterior-superior": voxels.LPS, "lps": voxels.LPS,
}

var unitsMM = map[string]float64{
	"": 1, "mm": 1, "millimeter": 1, "millimetre": 1, "cm": 10, "centimeter": 10, "centimetre": 10,
	"m": 1e3, "meter": 1e3, "metre": 1e3, "nm": 1e-6, "nanometer": 1e-6, "nanometre": 1e-6,
	"um": 1e-3, "µm": 1e-3, "μm": 1e-3, "micron": 1e-3, "micrometer": 1e-3, "micrometre": 1e-3,
}

// A placement says where an array lies, in millimetres along the axes of the file's space.
type placement struct {
	axes     []int // those of the file that are spatial: one to three
	steps    [3][3]float64
	origin   [3]float64
	warnings []string
}

// place returns the spatial axes of an array of so many axes, and their affine to RAS millimetres.
func (h *header) place(axes int) (p placement, affine [4][4]float64, err error) {
	space := strings.ToLower(h.field("space"))
	signs, known := toRAS[space]
	if !known && !slices.Contains([]string{"", "scanner-xyz", "3d-right-handed", "3d-left-handed"}, space) {
		return p, affine, fmt.Errorf("space %.40q is not supported; save it in LPS, RAS or LAS", space)
	}
	hasDirections := h.field("space directions") != ""
	if hasDirections {
		err = p.fromDirections(h, axes)
	} else {
		err = p.fromSpacings(h, axes)
	}
	if err != nil {
		return p, affine, err
	}
	if !known {
		signs, space = voxels.LPS, "LPS, as 3D Slicer takes them,"
	}
	if !known || !hasDirections {
		p.warnings = append(p.warnings, "it does not say how its axes lie in the patient, so they are taken as "+space+" and positions may be mirrored")
	}
	return p, voxels.Affine(signs, p.steps, p.origin), nil
}

func (p *placement) fromDirections(h *header, axes int) error {
	dimension := 3
	if h.field("space") == "" && h.field("space dimension") != "" {
		var err error
		if dimension, err = h.integer("space dimension", 1, 3); err != nil {
			return err
		}
	}
	directions, err := h.list("space directions", axes)
	if err != nil {
		return err
	}
	units, err := h.list("space units", dimension)
	if err != nil {
		return err
	}
	for axis, text := range directions {
		if strings.EqualFold(text, "none") {
			continue
		}
		if len(p.axes) == 3 {
			return errors.New(`"space directions" makes more than three axes spatial`)
		}
		if p.steps[len(p.axes)], err = vectorMM(text, dimension, units); err != nil {
			return fmt.Errorf(`"space directions": %w`, err)
		}
		p.axes = append(p.axes, axis)
	}
	if len(p.axes) == 0 {
		return errors.New(`"space directions" makes no axis spatial`)
	}
	voxels.CompleteSteps(&p.steps, len(p.axes))
	if h.field("space origin") == "" {
		p.warnings = append(p.warnings, "it has no space origin, so its first voxel is taken to lie at 0,0,0")
	} else if p.origin, err = vectorMM(h.field("space origin"), dimension, units); err != nil {
		return fmt.Errorf(`"space origin": %w`, err)
	}
	return nil
}

// fromSpacings reads the older fields, which give each axis a step and a start but no direction.
func (p *placement) fromSpacings(h *header, axes int) error {
	lists := map[string][]string{}
	for _, name := range []string{"kinds", "spacings", "units", "axis mins", "centers", "centerings"} {
		items, err := h.list(name, axes)
		if err != nil {
			return err
		}
		lists[name] = append(items, make([]string, axes-len(items))...)
	}
	p.steps = [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	for axis := 0; axis < axes && len(p.axes) < 3; axis++ {
		if !slices.Contains([]string{"", "domain", "space", "none", "???"}, strings.ToLower(lists["kinds"][axis])) {
			continue
		}
		var mm [2]float64
		toMM, err := unitMM(lists["units"][axis])
		if err != nil {
			return err
		}
		for i, name := range []string{"spacings", "axis mins"} {
			if mm[i], err = strconv.ParseFloat(cmp.Or(lists[name][axis], "nan"), 64); err != nil {
				return fmt.Errorf("%q holds %.40q, which is not a number", name, lists[name][axis])
			}
		}
		spacing, least, i := mm[0]*toMM, mm[1]*toMM, len(p.axes)
		if math.IsNaN(spacing) {
			if axes > 3 && h.field("spacings") != "" && h.field("kinds") == "" {
				continue // the only sign that this axis is not spatial
			}
			spacing = 1
		}
		p.steps[i][i] = spacing
		if !math.IsNaN(least) {
			p.origin[i] = least
			if !strings.EqualFold(cmp.Or(lists["centers"][axis], lists["centerings"][axis]), "node") {
				p.origin[i] += spacing / 2 // the start is that of a cell's edge
			}
		}
		p.axes = append(p.axes, axis)
	}
	if len(p.axes) == 0 {
		return errors.New("none of its axes is spatial")
	}
	if text := h.field("space origin"); text != "" {
		units, err := h.list("space units", 3)
		if err == nil {
			p.origin, err = vectorMM(text, 3, units)
		}
		if err != nil {
			return fmt.Errorf(`"space origin": %w`, err)
		}
	}
	return nil
}

// vectorMM parses "(x,y,z)". The units are those of its n components, or nil.
func vectorMM(text string, n int, units []string) (v [3]float64, err error) {
	parts := strings.SplitN(strings.TrimSuffix(strings.TrimPrefix(text, "("), ")"), ",", n)
	for i, part := range parts {
		if v[i], err = strconv.ParseFloat(strings.TrimSpace(part), 64); err != nil || len(parts) != n {
			return v, fmt.Errorf("%.80q is not a vector of %d numbers", text, n)
		}
		if units != nil {
			toMM, err := unitMM(units[i])
			if err != nil {
				return v, err
			}
			v[i] *= toMM
		}
	}
	return v, nil
}

func unitMM(quoted string) (float64, error) {
	unit := strings.ToLower(strings.Trim(quoted, `"`))
	if len(unit) > len("ms") { // which is no plural of metres
		unit = strings.TrimSuffix(unit, "s")
	}
	if mm, ok := unitsMM[unit]; ok {
		return mm, nil
	}
	return 0, fmt.Errorf("the unit %.40s is not a known length; use mm, cm, m, um or nm", quoted)
}
