package track

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/inputfile"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// A Profile is the tube's measures along a path, from [Measure].
type Profile struct {
	// Sections has one for each of the path's Points.
	Sections []Section
	// Warnings say what the case lacked.
	Warnings []string
}

// A Section is the tube at right angles to a point of its path. Where the path crosses a gap in the mask, the sizes and the
// intensity are NaN.
type Section struct {
	Position   volume.World
	DistanceMM float64 // along the path
	RadiusMM   float64 // of the circle of the same area
	AreaMM2    float64
	// The diameters are the least and the greatest distance between two parallel lines that touch the section.
	MinDiameterMM, MaxDiameterMM float64
	CurvaturePerMM               float64 // of the path, over a radius and a half each way
	// Intensity is the scan's mean, in its own units, within two thirds of the way to the outline. That leaves out the wall.
	Intensity float64

	partial bool // it is near an end of the mask, or a gap in it
}

var profileColumns = []string{"x", "y", "z", "distance_mm", "radius_mm", "area_mm2", "min_diameter_mm", "max_diameter_mm", "curvature_per_mm", "intensity"}

// WriteCSV writes a row for each section, in the order of its fields. NaN is an empty cell.
func (p *Profile) WriteCSV(file string) error {
	rows := [][]string{profileColumns}
	for _, s := range p.Sections {
		var cells []string
		for _, x := range append(s.Position[:], s.DistanceMM, s.RadiusMM, s.AreaMM2, s.MinDiameterMM, s.MaxDiameterMM, s.CurvaturePerMM, s.Intensity) {
			if cells = append(cells, ""); !math.IsNaN(x) {
				cells[len(cells)-1] = strconv.FormatFloat(math.Round(1e5*x)/1e5, 'f', -1, 64)
			}
		}
		rows = append(rows, cells)
	}
	return atomicfile.Write(file, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}

// IsProfile reports whether a file begins exactly as those of [Profile.WriteCSV] do.
func IsProfile(file string) bool {
	header := strings.Join(profileColumns, ",") + "\n"
	f, err := inputfile.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, int64(len(header))))
	return string(start) == header
}

// RadiiMM returns each section's, for pathfile.WithRadii.
func (p *Profile) RadiiMM() (radii []float64) {
	for _, s := range p.Sections {
		radii = append(radii, s.RadiusMM)
	}
	return radii
}

// Measures sum up a profile. The radii leave out the sections near the mask's ends and its gaps, unless there is no other.
type Measures struct {
	// Tortuosity is the length over the straight distance between the ends, or 0 if they are one point.
	Tortuosity     float64 `json:"tortuosity,omitempty"`
	MeanRadiusMM   float64 `json:"mean_radius_mm,omitempty"`
	MedianRadiusMM float64 `json:"median_radius_mm,omitempty"`
	// These are nil if no section is in the mask.
	Narrowest *Place `json:"narrowest,omitempty"`
	Widest    *Place `json:"widest,omitempty"`
}

// A Place is a point of a path, with the radius there.
type Place struct {
	RadiusMM float64      `json:"radius_mm"`
	AtMM     float64      `json:"at_mm"`
	Position volume.World `json:"position"`
}

// Measures returns the profile's.
func (p *Profile) Measures() (m Measures) {
	if len(p.Sections) == 0 {
		return m
	}
	first, last := p.Sections[0], p.Sections[len(p.Sections)-1]
	if chord := curve.Distance(curve.Vec(first.Position), curve.Vec(last.Position)); chord > 0 {
		m.Tortuosity = last.DistanceMM / chord
	}
	sections := slices.DeleteFunc(slices.Clone(p.Sections), func(s Section) bool { return math.IsNaN(s.RadiusMM) })
	if whole := slices.DeleteFunc(slices.Clone(sections), func(s Section) bool { return s.partial }); len(whole) > 0 {
		sections = whole
	}
	if len(sections) == 0 {
		return m
	}
	slices.SortStableFunc(sections, func(a, b Section) int { return cmp.Compare(a.RadiusMM, b.RadiusMM) })
	for _, s := range sections {
		m.MeanRadiusMM += s.RadiusMM / float64(len(sections))
	}
	place := func(s Section) *Place { return &Place{s.RadiusMM, s.DistanceMM, s.Position} }
	m.MedianRadiusMM, m.Narrowest, m.Widest = sections[len(sections)/2].RadiusMM, place(sections[0]), place(sections[len(sections)-1])
	return m
}
