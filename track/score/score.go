package score

import (
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

const (
	spacingVox  = 0.5  // the most that samples lie apart
	toleranceMM = 10.0 // of precision and recall

	// slack keeps rounding error from deciding a sample that lies exactly on a limit.
	slack = 1e-9
)

// An Episode is one attempt to track a case.
type Episode struct {
	Path        []volume.Point // in the order of travel
	Reversed    bool           // it ran from the case's End toward its Start
	ReachedGoal bool           // as the tracker says; Measure does not check it
	Dice        float64        // of the drawn path mask and the case's mask
}

// Metrics says how well an episode tracked its case. Every number is finite, and fractions run from 0 to 1.
type Metrics struct {
	ReachedGoal bool `json:"reached_goal"` // as in the Episode
	// Success is reaching the goal with no error, by a path that is not much too long. Only a true centreline can tell:
	// unless [Metrics.Judged], it is false, and absent from the JSON.
	Success        bool    `json:"success"`
	LengthMM       float64 `json:"length_mm"`       // of the path
	Dice           float64 `json:"dice"`            // as in the Episode
	InsideFraction float64 `json:"inside_fraction"` // of the path's length, inside the mask

	// The rest are nil if the case has no centreline or the path has no points.

	// TrackedFraction is how far along the centreline the path advanced before its first error.
	TrackedFraction *float64 `json:"tracked_fraction,omitempty"`
	// MaxLengthMM is the longest stretch of centreline followed without an error.
	MaxLengthMM *float64 `json:"max_length_mm,omitempty"`
	// Precision is the fraction of the path within 10 mm of the centreline.
	Precision *float64 `json:"precision,omitempty"`
	// Recall is the fraction of the centreline within 10 mm of the path.
	Recall *float64 `json:"recall,omitempty"`
	// CurveDistanceMM is the mean distance from one curve to the other, averaged over the two directions.
	CurveDistanceMM *float64 `json:"curve_distance_mm,omitempty"`
}

// Judged reports whether a true centreline judged the episode.
func (m Metrics) Judged() bool { return m.TrackedFraction != nil }

// MarshalJSON leaves out a success that nothing judged.
func (m Metrics) MarshalJSON() ([]byte, error) {
	type fields Metrics
	object := struct {
		fields
		Success *bool `json:"success,omitempty"`
	}{fields: fields(m)}
	if m.Judged() {
		object.Success = &m.Success
	}
	return json.Marshal(object)
}

// Measure scores an episode on its case, whose mask stands for the true lumen unless it has a Lumen.
// A path with a NaN or infinite point is measured up to that point, and is no success.
func Measure(c *volume.Case, e Episode) Metrics {
	m := Metrics{ReachedGoal: e.ReachedGoal, Dice: orZero(e.Dice)}
	points := usable(e.Path)
	if c == nil || len(points) == 0 {
		return m
	}
	path := newSampled(points, c.Affine)
	m.LengthMM = orZero(path.mm.Length())
	m.InsideFraction = path.mean(func(i int) float64 { return indicator(nearMask(c, c.Seg, path.samples[i].vox, 0)) })

	if line := centerlineOf(c); line != nil {
		if e.Reversed {
			line = slices.Clone(line)
			slices.Reverse(line)
		}
		truth := newSampled(line, c.Affine)
		m.Success = m.follow(c, path, truth) && e.ReachedGoal && len(points) == len(e.Path)
		m.compare(path, truth)
	}
	return m
}

// follow walks the path along the centreline, which runs toward the goal, and reports whether it met no error and
// is not much too long.
func (m *Metrics) follow(c *volume.Case, path, truth *sampled) bool {
	var (
		at                 curve.Place
		firstMM, previous  float64
		trackedMM, longest float64
		low, high          = math.Inf(1), math.Inf(-1) // the arc lengths in mm reached since the last error
	)
	lumen := c.Seg
	if c.Lumen != nil {
		lumen = c.Lumen
	}
	faultless, radius := true, radiusMM(c, lumen, truth)
	for i, s := range path.samples {
		var offMM float64
		at, offMM = truth.mm.Nearest(s.mm, at)
		arcMM := truth.mm.Arc(at)
		if i == 0 {
			firstMM, previous = arcMM, arcMM
		}
		outside := offMM > coreRadii*radius && !nearMask(c, lumen, s.vox, marginRadii*radius)
		if outside || math.Abs(arcMM-previous) > jumpRadii*radius+slack || high-arcMM > backRadii*radius+slack {
			faultless, low, high = false, math.Inf(1), math.Inf(-1)
		}
		previous = arcMM
		if !outside {
			low, high = min(low, arcMM), max(high, arcMM)
			longest = max(longest, high-low)
		}
		if faultless {
			trackedMM = max(trackedMM, arcMM-firstMM)
		}
	}
	m.TrackedFraction = new(orZero(trackedMM / truth.mm.Length()))
	m.MaxLengthMM = new(orZero(longest))
	return faultless && m.LengthMM <= longestRatio*trackedMM+2*radius
}

// compare fills in the metrics that ignore the order in which the curves are travelled.
func (m *Metrics) compare(path, truth *sampled) {
	precision, fromPath := proximity(path, truth)
	recall, fromTruth := proximity(truth, path)
	m.Precision, m.Recall, m.CurveDistanceMM = &precision, &recall, new((fromPath+fromTruth)/2)
}

// proximity returns the fraction of one curve that lies within the tolerance of another, and its mean distance.
func proximity(from, to *sampled) (within, meanMM float64) {
	distances := make([]float64, len(from.samples))
	var at curve.Place
	for i, s := range from.samples {
		at, distances[i] = to.mm.Nearest(s.mm, at)
	}
	return from.mean(func(i int) float64 { return indicator(distances[i] <= toleranceMM+slack) }),
		from.mean(func(i int) float64 { return distances[i] })
}

// nearMask reports whether p is within reach of the box of some voxel of a mask on the case's grid.
func nearMask(c *volume.Case, mask []bool, p volume.Point, reachMM float64) bool {
	shape, spacing := c.Shape, c.Affine.SpacingMM()
	reachMM += slack
	var low, high volume.Voxel
	for axis, x := range p {
		reach := orZero(reachMM / spacing[axis])
		low[axis] = max(int(math.Ceil(x-0.5-reach)), 0)
		high[axis] = min(int(math.Floor(x+0.5+reach)), shape[axis]-1)
	}
	gap := func(axis, index int) float64 { return spacing[axis] * max(math.Abs(p[axis]-float64(index))-0.5, 0) }
	for z := low[0]; z <= high[0]; z++ {
		for y := low[1]; y <= high[1]; y++ {
			for x := low[2]; x <= high[2]; x++ {
				i := shape.Index(volume.Voxel{z, y, x})
				if i < len(mask) && mask[i] && r3.Norm(r3.Vec{X: gap(0, z), Y: gap(1, y), Z: gap(2, x)}) <= reachMM {
					return true
				}
			}
		}
	}
	return false
}

// centerlineOf returns the usable part of a case's centreline, or nil if that has no length.
func centerlineOf(c *volume.Case) []volume.Point {
	line := usable(c.Centerline)
	if !slices.ContainsFunc(line, func(p volume.Point) bool { return p != line[0] }) {
		return nil
	}
	return line
}

// usable returns the points before the first that is NaN, or too far out to be an index.
func usable(points []volume.Point) []volume.Point {
	for i, p := range points {
		if !(r3.Norm(curve.Vec(p)) < 1e9) {
			return points[:i]
		}
	}
	return points
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func orZero(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}
