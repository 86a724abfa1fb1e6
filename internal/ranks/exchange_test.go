package ranks_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
)

func TestRanksExchangeValues(t *testing.T) {
	rankstest.Run(t, 3, func(g *ranks.Group) {
		rank := g.Rank()
		assert.Equal(t, ranks.Place{OnHost: rank, HostRanks: 3, Sharing: 3}, g.Place())

		narrow, wide := slices.Repeat([]float32{float32(rank), 0.5}, 50_000), []float64{1 + float64(rank)/(1<<40)}
		require.NoError(t, ranks.Sum(g, narrow))
		require.NoError(t, ranks.Sum(g, wide))
		assert.True(t, slices.Equal(slices.Repeat([]float32{3, 1.5}, 50_000), narrow))
		assert.Equal(t, 3+3.0/(1<<40), wide[0])

		all, err := ranks.Gather(g, 10*rank)
		require.NoError(t, err)
		assert.Equal(t, map[int][]int{0: {0, 10, 20}}[rank], all)
		mine, err := ranks.Scatter(g, func(rank int) int { return all[rank] + 1 })
		require.NoError(t, err)
		assert.Equal(t, 10*rank+1, mine)

		// Channels keep their own order, whichever is read first.
		got := []int32{9}
		if rank == 1 {
			require.NoError(t, ranks.Send(g.Channel(2, 0), []int32{1, 2}))
			require.NoError(t, ranks.Send(g.Channel(2, 0), []int32{}))
			require.NoError(t, ranks.Send(g.Channel(2, ranks.Channels-1), make([]int32, 100_000)))
		} else if rank == 2 {
			for _, want := range []struct{ channel, length int }{{ranks.Channels - 1, 100_000}, {0, 2}, {0, 0}} {
				require.NoError(t, ranks.Receive(g.Channel(1, want.channel), &got))
				assert.Len(t, got, want.length)
			}
			assert.Equal(t, []int32{1, 2, 0}, got[:3])
		}
	})
}

// The word that a receiver is ready must not be taken for a message that goes the same way.
func TestRanksSendBothWaysOnOneChannel(t *testing.T) {
	rankstest.Run(t, 2, func(g *ranks.Group) {
		channel := g.Channel(1-g.Rank(), 0)
		messages := [][]int32{{7}, slices.Repeat([]int32{1, 2, 3}, 10_000)}
		var got []int32
		require.NoError(t, ranks.Send(channel, messages[g.Rank()]))
		require.NoError(t, ranks.Receive(channel, &got))
		assert.True(t, slices.Equal(messages[1-g.Rank()], got))
	})
}

func TestANilGroupIsOneProcess(t *testing.T) {
	var g *ranks.Group
	data := []float32{1}
	require.NoError(t, ranks.Sum(g, data))
	all, err := ranks.Gather(g, 7)
	require.NoError(t, err)
	assert.Equal(t, []any{0, 1, []float32{1}, []int{7}}, []any{g.Rank(), g.Size(), data, all})
}
