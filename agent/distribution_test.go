package agent

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

func TestCategorical(t *testing.T) {
	const rows = 20000
	shares := []float64{0.2, 0.7, 0.1}
	var row []float32
	entropy := 0.0
	for _, p := range shares {
		row, entropy = append(row, float32(200+math.Log(p))), entropy-p*math.Log(p) // exp(200) is no float32
	}
	s := expr.In(G.NewGraph())
	logits := input(s, slices.Repeat(row, rows), rows, 3)
	d := NewCategorical(logits)
	actions := d.Sample(ops.Stream{Seed: 1}, s.Number(tensor.Int64, 0))
	logProbs := d.LogProb(actions)
	require.NoError(t, s.Err())
	gradient, err := graph.Grad(logProbs.Total().Node, logits.Node)
	require.NoError(t, err)
	got := evaluate(t, actions.Float().Node, logProbs.Node, d.Entropy().Node, d.Greedy().Float().Node, gradient[0])

	drawn := make([]float64, 3)
	for i, action := range got[0] {
		drawn[int(action)] += 1.0 / rows
		require.InDelta(t, math.Log(shares[int(action)]), got[1][i], 1e-4)
		require.InDelta(t, 1-shares[int(action)], got[4][3*i+int(action)], 1e-4)
		require.InDelta(t, -shares[int(action+1)%3], got[4][3*i+int(action+1)%3], 1e-4)
	}
	assert.InDeltaSlice(t, shares, drawn, 0.01)
	assert.InDelta(t, entropy, got[2][0], 1e-4)
	assert.Equal(t, float32(1), got[3][0])
}
