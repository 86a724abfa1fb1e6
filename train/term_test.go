package train

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/ops/expr"
)

func TestATermsOwnStateIsUpdatedInTraining(t *testing.T) {
	config := shortConfig()
	counts := tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(config.PPO.Envs))
	// It pays the count from before the step, so the reward does not depend on the write.
	config.Terms = []env.Term{{Name: "count", Value: func(m env.Move) (*G.Node, error) {
		s := expr.In(m.To.Graph())
		count := s.State("count", counts)
		count.Assign(count.Add(1))
		return count.Mul(2).Node, s.Err()
	}}}
	trainer := newTrainer(t, phantoms(t, 1), config, 1)
	defer trainer.Close()
	iterate(t, trainer, 2)

	assert.Equal(t, slices.Repeat([]float32{8}, config.PPO.Envs), counts.Float32s())
	assert.InDelta(t, 2*(4+5+6+7)/4.0, trainer.termMeans[slices.Index(trainer.termNames, "count")], 1e-9)
}
