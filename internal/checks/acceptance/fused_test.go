//go:build !noasm

package acceptance

import (
	"cmp"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
)

// rounded returns the line through points given as x, y in the plane z = 80, with its corners rounded.
func rounded(xy ...float64) (line curve.Curve) {
	for i := 0; i < len(xy); i += 2 {
		line = append(line, r3.Vec{X: xy[i], Y: xy[i+1], Z: 80})
	}
	return line.Resampled(1).Smoothed(func(int) float64 { return 7 })
}

// Each of these has one contact, which makes the minimal path a shortcut. The radius is 10 mm.
var contacts = map[string]curve.Curve{
	"a hairpin":             rounded(20, 70, 135, 70, 135, 88, 20, 88),
	"a hairpin on two legs": rounded(40, 15, 40, 70, 135, 70, 135, 88, 40, 88, 40, 145),
	"a short hairpin":       rounded(40, 15, 40, 70, 90, 70, 90, 88, 40, 88, 40, 145),
	"a stub of a hairpin":   rounded(40, 15, 40, 70, 72, 70, 72, 88, 40, 88, 40, 145),
	"three limbs":           rounded(15, 60, 120, 60, 120, 78, 40, 78, 40, 96, 145, 96),
	"a loop that it crosses": synthetic.Trace(func(t float64) (r3.Vec, float64) {
		sin, cos := math.Sincos(2 * math.Pi * t)
		return r3.Vec{X: 25 + 110*t + 48*sin, Y: 75 - 40*cos, Z: 67 + 26*t}, 10
	}).Axis,
}

func TestAShortcutThroughOneContactIsNeverSure(t *testing.T) {
	for name, axis := range contacts {
		for seed := range uint64(cmp.Or(*scans, 1)) {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				t.Parallel()
				scan, truth := synthetic.BowelAlong(*firstSeed+seed, axis, 10)
				c := prepared(t, subjectOf(scan, truth), "")
				for _, method := range []track.Method{track.ByAuto, track.ByGeodesic} {
					r := follow(t, track.Tracker{Method: method}, c)
					if truth.Followed(r.world) < 0.95 {
						assert.Equal(t, track.Doubtful, r.Verdict, method)
						continue
					}
					assert.Less(t, stat.Mean(distances(r.line, truth.Axis), nil), 1.5, "the middle of two limbs is 9 mm from each")
					assertSmoothAndEven(t, r.line, truth.Axis)
				}
			})
		}
	}
}
