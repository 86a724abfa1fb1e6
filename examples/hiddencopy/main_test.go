package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/graph"
)

func TestTheCopyIsRefused(t *testing.T) {
	_, _, err := run(copying, ones())
	for _, part := range []string{"SetRow", "Sub", "main.go:", "AllowCopies"} {
		assert.ErrorContains(t, err, part)
	}
}

func TestTheMendGivesTheSameValuesWithNoCopy(t *testing.T) {
	want := ones()
	copy(want[7*width:], slices.Repeat([]float32{3}, width))

	table := ones()
	change, plan, err := run(copying, table, graph.AllowCopies())
	require.NoError(t, err)
	assert.Equal(t, float32(2*width), change)
	assert.True(t, slices.Equal(want, table))
	require.Len(t, plan.Costs, 1)
	assert.Equal(t, "state copy", plan.Costs[0].Kind)
	assert.Equal(t, 4*rows*width, plan.Costs[0].Bytes)

	table = ones()
	change, plan, err = run(mended, table)
	require.NoError(t, err)
	assert.Equal(t, float32(2*width), change)
	assert.True(t, slices.Equal(want, table))
	assert.Empty(t, plan.Costs)
	assert.Less(t, plan.ArenaBytes, 4*4*width, "a few rows at most")
}
