package track

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track/pathfile"
)

func TestWriteFileCountsTheEndsAndTheBarrenSeeds(t *testing.T) {
	seeds, file := scatteredSeeds(40), filepath.Join(t.TempDir(), "lines.tck")
	lines, totals := wanderAll(seeds, PropagatorOptions{})
	want, fruitful := Written{Totals: totals, Stops: map[env.Cause]int64{}}, map[int64]bool{}
	for _, s := range lines {
		want.Stops[s.Stops[0]]++
		want.Stops[s.Stops[1]]++
		fruitful[s.Seed] = true
	}
	want.Barren = totals.Seeds - totals.Outside - int64(len(fruitful))

	p := newPropagator(t, wanderer{}, PropagatorOptions{})
	_, err := p.WriteFile(t.Context(), file, SeedsAt())
	assert.ErrorIs(t, err, ErrNoStreamline)
	assert.NoFileExists(t, file)
	got, err := p.WriteFile(t.Context(), file, SeedsAt(seeds...))
	require.NoError(t, err)
	assert.Equal(t, want, got)
	read, err := pathfile.Read(file)
	require.NoError(t, err)
	assert.Len(t, read, len(lines))
}
