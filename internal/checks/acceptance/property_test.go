//go:build !noasm

package acceptance

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/checks/acceptance/internal/synthetic"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func TestAnyMaskGivesAPathFromItsStartByEveryMethod(t *testing.T) {
	policy := byPolicy(t).Policy
	for seed := range uint64(12 * cmp.Or(*scans, 1)) {
		random := rand.New(rand.NewPCG(*firstSeed, seed))
		anywhere := func() r3.Vec {
			return r3.Vec{X: 20 * random.Float64(), Y: 20 * random.Float64(), Z: 20 * random.Float64()}
		}
		var rods []synthetic.Tube
		for range 1 + random.IntN(6) {
			rods = append(rods, rod(anywhere(), anywhere(), 0.7+4*random.Float64()))
		}
		sliceMM, missing := 1+random.IntN(4), []float64{0, 0.2, 0.7}[seed%3]
		scan := synthetic.Vessels(volume.Shape{20 / sliceMM, 20, 20}, synthetic.Grid(1, 1, float64(sliceMM)), seed, rods...)
		scan.Erase(func(r3.Vec) bool { return random.Float64() < missing })
		cases, _, err := prepare.Cases(t.Context(), []prepare.Subject{subjectOf(scan, synthetic.Tube{})}, prepare.Options{})
		if err != nil {
			assert.Regexp(t, "is empty|fall in one voxel", err.Error())
			continue
		}
		start, _ := cases[0].Ends()
		for _, method := range track.Methods() {
			r := follow(t, track.Tracker{Method: track.Method(method), Policy: policy, Rollouts: 1}, cases[0])
			assert.InDelta(t, 0, curve.Distance(curve.Vec(start), curve.Vec(r.Points[0])), 1e-9, "seed %d, %s", seed, method)
			_, err := json.Marshal(r.Path)
			require.NoError(t, err, "seed %d, %s: every number is finite", seed, method)
		}
	}
}
