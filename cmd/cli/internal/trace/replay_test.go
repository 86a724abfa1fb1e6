package trace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

func TestReferenceRulesReplayThePublishedEnvironment(t *testing.T) { replayPublished(t, nil) }

// The traces were recorded from the published JAX environment.
func replayPublished(t *testing.T, device graph.Device) {
	for _, name := range []string{"default", "odd"} {
		t.Run(name, func(t *testing.T) {
			c, err := volume.ReadCase(fixture.Path(t, "reference-env/"+name+".case.npz"))
			require.NoError(t, err)
			rules := new(env.Reference())
			want, err := Read(fixture.Path(t, "reference-env/"+name+".trace.json"), rules)
			require.NoError(t, err)
			require.NotEmpty(t, want.Episodes)

			replayed, err := want.Replay(c, rules, device)
			require.NoError(t, err)
			got := replayed.Episodes
			steps := 0
			for i, episode := range want.Episodes {
				assert.Equal(t, episode.PathVoxels, got[i].PathVoxels, "episode %d", i)
				assert.InDeltaSlice(t, episode.Digest[:], got[i].Digest[:], 1e-6, "episode %d", i)
				require.Len(t, got[i].Steps, len(episode.Steps), "episode %d", i)
				for j, w := range episode.Steps {
					g, at := got[i].Steps[j], []any{"episode %d, step %d", i, j}
					require.Equal(t, w.Position, g.Position, at...)
					require.Equal(t, w.Done, g.Done, at...)
					require.Equal(t, w.PathVoxels, g.PathVoxels, at...)
					require.InDelta(t, w.Reward, g.Reward, 1e-4, at...)
					require.InDelta(t, w.FinalCoverage, g.FinalCoverage, 1e-6, at...)
					require.InDeltaSlice(t, w.Digest[:], g.Digest[:], 1e-6, at...)
					steps++
				}
			}
			t.Logf("%d episodes, %d steps", len(got), steps)
		})
	}
}
