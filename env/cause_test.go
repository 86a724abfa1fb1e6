package env_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
)

func TestCausesKeepTheirNumbersAndNames(t *testing.T) {
	const names = `["running","goal","zero_move","left_volume","left_tube","jump","hit_wall","stalled","nan_action","time_limit","mask_full","dead_end",` +
		`"left_image","left_mask","no_direction","too_long","fell_short"]`
	var causes []env.Cause
	require.NoError(t, json.Unmarshal([]byte(names), &causes))
	assert.Equal(t, []env.Cause{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, env.DeadEnd, env.LeftImage, env.LeftMask, env.NoDirection, env.TooLong, env.FellShort}, causes)
	assert.Equal(t, causes[env.Goal:env.DeadEnd], env.Causes())
	text, err := json.Marshal(causes)
	require.NoError(t, err)
	assert.Equal(t, names, string(text))
	assert.ErrorContains(t, causes[0].UnmarshalText([]byte("tired")), `no cause "tired"`)
}
