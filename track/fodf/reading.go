package fodf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// An Origin is where a field's basis and frame came from.
type Origin string

// The origins.
const (
	Given      Origin = "given"
	FromHeader Origin = "header" // the file says who wrote it
	FromData   Origin = "data"   // neighbouring peaks continue each other best so
)

// ErrAmbiguous is wrapped by the error for a field whose basis or frame must be given.
var ErrAmbiguous = errors.New("the data cannot tell")

// A reading is a way to take a field's values.
type reading struct {
	basis Basis
	frame Frame
}

func (r reading) String() string { return fmt.Sprintf("%s in the %s frame", r.basis, r.frame) }

// usualReadings are those that programs write, the likeliest first. Tournier07Legacy is not among them: it is
// Tournier07 with most coefficients damped, which smooths any noisy field and so scores a little better.
var usualReadings = []reading{{Descoteaux07Legacy, VoxelFrame}, {Tournier07, WorldFrame}, {Descoteaux07, VoxelFrame}, {Tournier07, VoxelFrame}}

// settle sets the reading of a field of coefficients from what was given of it, which may be nothing.
func (f *Field) settle(s *survey, given reading, isMRtrix bool) (err error) {
	var readings []reading
	for _, r := range usualReadings {
		if r.frame = cmp.Or(given.frame, r.frame); !slices.Contains(readings, r) {
			readings = append(readings, r)
		}
	}
	switch {
	case given.basis != "":
		f.reading, f.origin = reading{given.basis, cmp.Or(given.frame, given.basis.Frame())}, Given
		f.warnIfContradicted(s, usualReadings)
		return nil
	case isMRtrix:
		f.reading, f.origin = reading{Tournier07, cmp.Or(given.frame, WorldFrame)}, FromHeader
		if _, isContradicted := s.contradicts(f.reading, readings); !isContradicted {
			return nil
		}
		// A header outlives a conversion by mrconvert, and DIPY's users save their fits with that of their series.
		f.warnings = append(f.warnings, "the file says that MRtrix wrote it, but its peaks do not continue each other in that program's basis and frame")
	}
	f.origin = FromData
	f.reading, err = s.choose(readings)
	return err
}

func (f *Field) warnIfContradicted(s *survey, readings []reading) {
	if better, isContradicted := s.contradicts(f.reading, readings); isContradicted {
		f.warnings = append(f.warnings, fmt.Sprintf("neighbouring peaks continue each other clearly better as %v than as %v, so the streamlines are probably wrong", better, f.reading))
	}
}

// A trial is how a reading fares at each voxel of a survey.
type trial struct {
	reading
	// scores are the amplitudes along a voxel's peak, a little way along it, over the spread of its own. A wrong frame leads off
	// its fibre. A wrong basis blunts it, and adds negative lobes, which count against it.
	scores []float64
	mean   float64
	scale  float64  // what that would be if every peak went on unchanged
	peaks  []r3.Vec // in the world
}

func (s *survey) try(r reading) trial {
	const perNegative = 20
	t, placed := trial{reading: r}, Field{affine: s.affine, reading: r}
	spacing := s.affine.SpacingMM()
	for k, p := range s.peaksIn(r.basis) {
		from, perMM, score := s.shape.Voxel(s.voxels[k]).Point(), placed.voxelsPerMM(p.along), -perNegative*p.negative/p.spread
		ahead := func(mm float64) volume.Point {
			return volume.Point{from[0] + mm*perMM[0], from[1] + mm*perMM[1], from[2] + mm*perMM[2]}
		}
		t.scale += 6 * p.height / p.spread / float64(len(s.voxels))
		harmonics := r.basis.At(min(s.order, surveyOrder), p.along)
		for _, voxels := range []float64{-4, -2, -1, 1, 2, 4} {
			score += min(floats.Dot(harmonics, s.lowAt(ahead(voxels*slices.Max(spacing[:])))), p.height) / p.spread
		}
		t.scores, t.peaks = append(t.scores, score), append(t.peaks, r3.Sub(curve.Vec(s.affine.ToWorld(ahead(1))), curve.Vec(s.affine.ToWorld(from))))
	}
	t.mean = stat.Mean(t.scores, nil)
	return t
}

// beats reports whether it scores more than another by a share of its scale, and by so many standard errors.
func (t trial) beats(other trial, share, errors float64) bool {
	gains := floats.SubTo(make([]float64, len(t.scores)), t.scores, other.scores)
	gain, spread := stat.PopMeanStdDev(gains, nil)
	return gain > share*t.scale && gain > errors*spread/math.Sqrt(float64(len(gains)))
}

// Peaks are the same if on average they are no farther apart than from a sphere's vertices.
const sameDeg = 5

// apartDeg returns the mean angle between its peaks and another's.
func (t trial) apartDeg(other trial) float64 {
	radians := 0.0
	for k, along := range t.peaks {
		radians += math.Acos(min(math.Abs(r3.Cos(along, other.peaks[k])), 1))
	}
	return radians / float64(len(t.peaks)) * 180 / math.Pi
}

// plausible returns, in their order, the trials of the readings that the best does not beat.
func (s *survey) plausible(readings []reading) (trials []trial) {
	const share, errors = 0.02, 3
	for _, r := range readings {
		trials = append(trials, s.try(r))
	}
	best := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(a.mean, b.mean) })
	return slices.DeleteFunc(trials, func(t trial) bool { return best.beats(t, share, errors) })
}

// choose returns the first plausible reading, unless another would give other streamlines.
func (s *survey) choose(readings []reading) (reading, error) {
	if len(s.voxels) == 0 {
		return readings[0], nil
	}
	trials := s.plausible(readings)
	first := trials[0]
	const farBetter, errors = 0.06, 5
	if legacy := s.try(reading{Tournier07Legacy, first.frame}); first.basis == Tournier07 && legacy.beats(first, farBetter, errors) {
		trials = append(trials, legacy)
	}
	for _, rival := range trials[1:] {
		// DIPY's two bases agree on fibres in the xy plane, and mirror those in the xz plane. Its default yields only to a better score.
		isUnlikely := first.basis == Descoteaux07Legacy && rival.basis == Descoteaux07 && !rival.beats(first, 1e-6, 2)
		if first.apartDeg(rival) > sameDeg && !isUnlikely {
			return reading{}, fmt.Errorf("%w whether it is %v or %v", ErrAmbiguous, first.reading, rival.reading)
		}
	}
	return first.reading, nil
}

// contradicts returns a reading that is far better than one, if there is any.
func (s *survey) contradicts(r reading, readings []reading) (better reading, found bool) {
	const share, errors = 0.06, 5
	if len(s.voxels) == 0 {
		return r, false
	}
	own, best := s.try(r), s.plausible(readings)[0]
	return best.reading, best.beats(own, share, errors) && best.apartDeg(own) > sameDeg
}
