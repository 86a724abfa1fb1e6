package train

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/volume"
)

func TestTheSuccessRateIsOverTheCasesWithACentreline(t *testing.T) {
	cases := phantoms(t, 3)
	bare := *cases[2]
	bare.Centerline = nil
	for want, heldOut := range map[string][]*volume.Case{"0.5": {cases[1], &bare}, "": {&bare}} {
		r := newTrial(t, cases[:1])
		r.o.HeldOut = heldOut
		r.o.Evaluate = func(_ context.Context, _ *agent.Policy, c *volume.Case) (Score, error) {
			if c.Centerline == nil {
				return Score{SuccessRate: 1}, nil
			}
			return Score{SuccessRate: 0.5}, nil
		}
		require.NoError(t, r.until(t, 0))
		rates := r.table(t)["eval_success_rate"]
		assert.Equal(t, want, rates[len(rates)-1])
	}
}
