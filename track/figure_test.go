package track

import (
	"bytes"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/picture"
	"github.com/clew/clew/volume"
)

func TestFigureIsThePathPicture(t *testing.T) {
	c, file := rod(), filepath.Join(t.TempDir(), "path.png")
	require.NoError(t, picture.Path(file, c, c.Centerline, "rod: reached the goal"))
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(want, Figure{c, Path{Points: c.Centerline, Stop: env.Goal}}.PNG()))

	assert.Equal(t, "rod", Figure{Case: c}.title())
	assert.Equal(t, "rod: stopped by left_tube", Figure{c, Path{Stop: env.LeftTube}}.title())
}

func TestFigureThatCannotBeDrawnIsOneLineOfText(t *testing.T) {
	for name, f := range map[string]Figure{
		"zero":       {},
		"empty case": {Case: &volume.Case{}},
		"NaN":        {rod(), Path{Points: []volume.Point{{math.NaN()}}}},
	} {
		size, err := png.DecodeConfig(bytes.NewReader(f.PNG()))
		require.NoError(t, err, name)
		assert.Less(t, size.Height, 100, name)
	}
}
