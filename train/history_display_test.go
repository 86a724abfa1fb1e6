package train

import (
	"bytes"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/clew/clew/train/internal/run"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHistoryShowsTheCurvesOfARunFolder(t *testing.T) {
	h := History{
		{Steps: 1000, Reward: -1, EpisodeLengthMM: math.NaN()},
		{Steps: 2000, Reward: 2, Episodes: 4, Goals: 1, EpisodeLengthMM: 30},
	}
	file := filepath.Join(t.TempDir(), run.Curve)
	require.NoError(t, h.writeCurve(file))
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(want, h.PNG()))

	for _, empty := range []History{nil, {{}}} {
		_, err := png.Decode(bytes.NewReader(empty.PNG()))
		assert.NoError(t, err)
		assert.False(t, bytes.Equal(want, empty.PNG()))
	}
}
