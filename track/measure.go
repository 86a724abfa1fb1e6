package track

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/track/internal/lumen"
	"github.com/clew/clew/track/internal/route"
	"github.com/clew/clew/volume"
)

// Measure returns the profile of a case's mask along a path, which need not be centred. In a fused mask it is that of the loop
// that the path is in.
func Measure(ctx context.Context, c *volume.Case, p Path) (*Profile, error) {
	if c != nil && c.Seg == nil {
		return nil, errors.New("a profile is measured on the mask, and this scan has none")
	}
	tube, err := route.NewTube(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := checkNear(c, p.Points); err != nil {
		return nil, err
	}
	m := measurer{c: c, Lumen: tube.Lumen, scan: c.Scan()}
	profile := new(Profile)
	if window := c.Preparation.Window; !c.HasDetail() && window[0] < window[1] {
		m.clippedAt = window[:]
		if c.MaskVoxelMM > 0 || c.Centerline == nil {
			profile.Warnings = append(profile.Warnings, fmt.Sprintf("case %s holds only whole voxels of its mask, and intensities from %g to %g; "+
				"prepare it again for exact measures", c.Name, window[0], window[1]))
		}
	}
	own := m.Curve(p.Points...)
	even := m.sections(own.Resampled(1))
	world, arcs := p.World(c.Affine), own.Arcs()
	for i, distanceMM := range curve.Of(world).Arcs() {
		s := even[int(math.Round(arcs[i]/max(arcs[len(arcs)-1], 1e-9)*float64(len(even)-1)))]
		s.Position, s.DistanceMM = world[i], distanceMM
		profile.Sections = append(profile.Sections, s)
	}
	return profile, ctx.Err()
}

// A measurer works in the units of its lumen.
type measurer struct {
	*lumen.Lumen
	c         *volume.Case
	scan      *volume.Volume
	clippedAt []float64 // the scan's limits, if a window set them
}

// sections returns all but the position and the distance, for each point of an evenly sampled line.
func (m measurer) sections(line curve.Curve) []Section {
	sections := make([]Section, len(line))
	outlines, blurred := m.Outlines(line), int(m.Grain())+1
	for i, o := range outlines {
		if slices.ContainsFunc(outlines[max(i-blurred, 0):min(i+blurred+1, len(line))], func(o lumen.Outline) bool { return o.Area() == 0 }) || m.isGuessed(o.At) {
			sections[i] = Section{RadiusMM: math.NaN(), MinDiameterMM: math.NaN(), MaxDiameterMM: math.NaN(), Intensity: math.NaN()}
			continue
		}
		least, greatest := o.Widths()
		sections[i] = Section{
			RadiusMM: m.UnitMM * math.Sqrt(o.Area()/math.Pi), MinDiameterMM: m.UnitMM * least, MaxDiameterMM: m.UnitMM * greatest, Intensity: m.intensity(&o),
		}
	}
	m.mendEnd(sections, line)
	slices.Reverse(sections)
	m.mendEnd(sections, line.Reversed())
	slices.Reverse(sections)
	sections = m.smoothed(sections)

	reach := int(math.Ceil(max(m.Radius(line), 2*m.Grain())))
	for i := range sections {
		s := &sections[i]
		s.AreaMM2, s.CurvaturePerMM = math.Pi*s.RadiusMM*s.RadiusMM, line.Curvature(i, reach*3/2)/m.UnitMM
		s.partial = s.partial || slices.ContainsFunc(sections[max(i-reach, 0):min(i+reach+1, len(line))], func(s Section) bool { return math.IsNaN(s.RadiusMM) })
	}
	return sections
}

// isGuessed reports whether the mask at a point is only the thread with which a gap was closed.
func (m measurer) isGuessed(at r3.Vec) bool {
	world := curve.Vec(m.c.Affine.ToWorld(m.Point(at)))
	return slices.ContainsFunc(m.c.Repairs, func(r volume.Repair) bool {
		return r.Kind == volume.Guessed && curve.Distance(world, curve.Vec(r.Position)) <= r.GapMM/2+m.UnitMM
	})
}

// mendEnd makes the sections that the end of the mask cuts through, at the end of the line, repeat the last whole one.
func (m measurer) mendEnd(sections []Section, line curve.Curve) {
	last := len(sections) - 1
	whole := last
	// A rounded end takes a radius, and so does a flat one at 45°.
	for radius := 0.0; whole > last/2 && float64(last-whole) < radius+m.Grain(); whole-- {
		if s := sections[whole]; !math.IsNaN(s.RadiusMM) {
			radius = max(radius, s.RadiusMM/m.UnitMM)
		}
	}
	for i := whole + 1; i <= last; i++ {
		if !m.GoesOn(line, float64(i-whole)) {
			sections[i] = sections[i-1]
			sections[i].partial = true
		}
	}
}

// smoothed evens out the steps that the mask's voxels leave in the sizes.
func (m measurer) smoothed(sections []Section) []Section {
	const grains = 0.7
	smooth := slices.Clone(sections)
	for from := 0; from < len(sections); from++ {
		var sizes curve.Curve
		for i := from; i < len(sections) && !math.IsNaN(sections[i].RadiusMM); i++ {
			sizes = append(sizes, r3.Vec{X: sections[i].RadiusMM, Y: sections[i].MinDiameterMM, Z: sections[i].MaxDiameterMM})
		}
		for _, size := range sizes.Smoothed(func(int) float64 { return grains * m.Grain() }) {
			s := &smooth[from]
			s.RadiusMM, s.MinDiameterMM, s.MaxDiameterMM = max(size.X, 0), max(size.Y, 0), max(size.Z, 0)
			from++
		}
	}
	return smooth
}

// intensity is NaN if a window has clipped it.
func (m measurer) intensity(o *lumen.Outline) float64 {
	const rings, inner, mostClipped = 6, 2.0 / 3, 0.1
	var sum, area, clipped float64
	for _, spoke := range o.Spokes {
		for ring := range rings {
			share := inner * (float64(ring) + 0.5) / rings
			at := m.Point(r3.Add(o.At, r3.Scale(share, spoke)))
			value, weight := filter.InterpolateWithin(m.scan.Data, m.scan.Shape, at), share*r3.Norm2(spoke)
			sum, area = sum+weight*value, area+weight
			if m.clippedAt != nil && math.Abs(2*value-m.clippedAt[0]-m.clippedAt[1]) > 0.99*(m.clippedAt[1]-m.clippedAt[0]) {
				clipped += weight
			}
		}
	}
	if clipped > mostClipped*area {
		return math.NaN()
	}
	return sum / area
}
