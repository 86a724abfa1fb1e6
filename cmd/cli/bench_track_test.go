package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/cmd/cli/internal/benchmark"
)

func TestBenchTrackFollowsTheTubeThatItTimes(t *testing.T) {
	var r benchmark.Tracked
	clew(t, "bench", "track", "--shape", "200,96,144", "--json").decode(t, &r)
	assert.InEpsilon(t, r.TrueLengthMM, r.LengthMM, 0.12, "the coil's corners are square, and the path rounds them")
}
