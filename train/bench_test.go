package train

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkIteration(b *testing.B) {
	config := DefaultConfig()
	trainer, err := New(phantoms(b, 8), config, Options{})
	require.NoError(b, err)
	defer trainer.Close()
	for b.Loop() {
		_, err := trainer.Iterate(b.Context())
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.N*config.PPO.transitions())/b.Elapsed().Seconds(), "steps/s")
}
