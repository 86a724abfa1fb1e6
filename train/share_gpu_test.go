//go:build gpu

package train

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
)

func TestGPURanksAverageToTheGradientOfTheJoinedBatch(t *testing.T) {
	rankstest.Run(t, 2, func(g *ranks.Group) {
		device, err := cuda.New(cuda.Options{Index: g.Rank() % cuda.Count(), ExactFloat32: true})
		require.NoError(t, err)
		defer device.Close()
		checkAgainstTheJoinedBatch(t, g, device)
	})
}
