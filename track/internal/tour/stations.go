package tour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/internal/axis"
)

const (
	// faintest is the least closeness of a station.
	faintest = 0.15
	// Stations are at least apartRadii of the tube apart, and apartVox.
	apartRadii, apartVox = 0.85, 2.5
)

// A station is a place on an axis. The first two are the ends, which have no heading and one port. Those of the via
// points come next.
type station struct {
	at, heading r3.Vec
	radius      float64
	closeness   float64
}

// evidence is what it costs to pass a station by.
func (s station) evidence() float64 { return 1 + 5*math.Log(s.closeness/faintest) }

func (s station) room() float64 { return max(apartRadii*s.radius, apartVox) }

// stationsOf returns the ends, the via points, and then the crests of a field, the clearest first.
func stationsOf(f *axis.Field, ends [2]r3.Vec, via []r3.Vec) (stations []station) {
	var crests []station
	for i, closeness := range f.Closeness {
		if float64(closeness) < faintest {
			continue
		}
		if s, ok := crestNear(f, curve.Vec(f.Shape.Voxel(i).Point())); ok {
			crests = append(crests, s)
		}
	}
	slices.SortStableFunc(crests, func(a, b station) int { return cmp.Compare(b.closeness, a.closeness) })
	for _, at := range ends {
		stations = append(stations, station{at: at, radius: f.RadiusAt(at), closeness: 1})
	}
	for _, at := range via {
		stations = append(stations, stationOf(f, crests, at))
	}
	for _, s := range crests {
		if !slices.ContainsFunc(stations, func(taken station) bool { return curve.Distance(s.at, taken.at) < min(s.room(), taken.room()) }) {
			stations = append(stations, s)
		}
	}
	return stations
}

// stationOf returns the crest of the loop that a point lies in or, if the field shows none, the point itself.
func stationOf(f *axis.Field, crests []station, at r3.Vec) station {
	own := station{at, f.HeadingAt(at).Likeliest(), f.RadiusAt(at), 1}
	least := 1.0
	for _, s := range crests {
		// A faint crest may be a ghost beside the true one.
		if radii := curve.Distance(at, s.at)/s.radius + 0.5*max(0.5-s.closeness, 0); radii < least {
			own, least = s, radii
		}
	}
	return own
}

// crestNear returns the top of the closeness across the tube, if that is within the voxel at p.
func crestNear(f *axis.Field, p r3.Vec) (station, bool) {
	u, v := curve.Across(f.HeadingAt(p).Likeliest())
	here, top := f.ClosenessAt(p), p
	for _, across := range []r3.Vec{u, v} {
		before, after := f.ClosenessAt(r3.Sub(p, across)), f.ClosenessAt(r3.Add(p, across))
		bulge := 2*here - before - after
		if !(math.Abs(after-before) < 1.4*bulge) {
			return station{}, false
		}
		top = r3.Add(top, r3.Scale((after-before)/(2*bulge), across))
	}
	return station{top, f.HeadingAt(top).Likeliest(), f.RadiusAt(top), max(here, f.ClosenessAt(top))}, true
}
