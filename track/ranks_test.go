package track

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/cluster"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/internal/ranks/rankstest"
	"github.com/clew/clew/volume"
)

// A fetchCounter counts what the host asks of a device.
type fetchCounter struct {
	graph.Device
	fetches int // of results
	waits   int // for the counts
}

func (c *fetchCounter) Fetch(values ...G.Value) error {
	c.waits++
	return c.Device.Fetch(values...)
}

func (c *fetchCounter) FetchRows(result G.Value, rows int) error {
	c.fetches++
	return c.Device.FetchRows(result, rows)
}

func TestRanksGiveTheStreamlinesOfOneProcess(t *testing.T) {
	rankstest.Run(t, 3, func(g *ranks.Group) {
		seeds := scatteredSeeds(400)
		o := PropagatorOptions{Seed: 5, MinLengthMM: 6, MaxLengthMM: 20}
		alone := newPropagator(t, wanderer{}, o)
		want := collect(t, alone, seeds)

		// The ranks differ in their devices and chunks, and their pools overflow.
		device := &fetchCounter{Device: graph.NewCPU(1)}
		defer device.Close()
		o.Group, o.Chunk, o.PoolPoints = (*cluster.Group)(g), 9-g.Rank(), 50
		o.Devices = []graph.Device{device}
		if g.Rank() == 2 {
			o.Devices, o.Threads = nil, 2
		}
		p := newPropagator(t, wanderer{}, o)
		for range p.Streamlines(t.Context(), SeedsAt(seeds...)) {
			break // the others' sequences end with it
		}
		got := collect(t, p, seeds)
		if g.Rank() == 0 {
			assert.Equal(t, want, got)
			assert.Equal(t, alone.Totals(), p.Totals())
		} else {
			assert.Empty(t, got)
		}
		assert.Equal(t, g.Rank() != 2, device.fetches > 0, "rank %d has done some of the work", g.Rank())
		assert.Empty(t, collect(t, p, []volume.World{{1e9, 0, 0}}))
	})
}

func TestRanksEndTogetherWhenOneIsInterrupted(t *testing.T) {
	rankstest.Run(t, 2, func(g *ranks.Group) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if g.Rank() == 1 {
			cancel()
		}
		p := newPropagator(t, wanderer{}, PropagatorOptions{Group: (*cluster.Group)(g), Threads: 1, Chunk: 2})
		var last error
		for _, last = range p.Streamlines(ctx, SeedsAt(scatteredSeeds(2000)...)) {
		}
		require.EqualError(t, last, []string{"rank 1: context canceled", "context canceled"}[g.Rank()])
	})
}

func TestRanksWithOtherOptionsAreRefused(t *testing.T) {
	errs := rankstest.Goroutines(rankstest.Loopback(2), time.Minute, func(g *ranks.Group) error {
		p, err := NewPropagator(wanderer{}, PropagatorOptions{Group: (*cluster.Group)(g), Seed: uint64(g.Rank())})
		if err != nil {
			return err
		}
		return p.Close()
	})
	assert.ErrorContains(t, errs[0], "rank 1 has another grid, other limits of length or another seed")
}
