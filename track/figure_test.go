package track

import (
	"bytes"
	"image"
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
	assert.True(t, bytes.Equal(want, Figure{Case: c, Path: Path{Points: c.Centerline, Stop: env.Goal}}.PNG()))

	assert.Equal(t, "rod", Figure{Case: c}.title())
	assert.Equal(t, "rod: stopped by left_tube", Figure{Case: c, Path: Path{Stop: env.LeftTube}}.title())
}

func TestFigureMarksADoubtWhereItIs(t *testing.T) {
	c := rod()
	markAt := func(z float64) (middle image.Point) {
		img, err := png.Decode(bytes.NewReader(Figure{Case: c, Path: Path{Points: c.Centerline, Doubts: []Doubt{{Position: volume.World{6, 5, z}}}}}.PNG()))
		require.NoError(t, err)
		count := 0
		for y := range 740 { // above the legend
			for x := range img.Bounds().Dx() {
				if r, g, b, _ := img.At(x, y).RGBA(); r>>8 > 150 && g>>8 < 40 && b>>8 < 40 {
					middle, count = middle.Add(image.Pt(x, y)), count+1
				}
			}
		}
		require.Greater(t, count, 100)
		return middle.Div(count)
	}
	first, middle, last := markAt(5), markAt(17), markAt(29)
	assert.NotEqual(t, first, last)
	assert.InDelta(t, (first.X+last.X)/2, middle.X, 2)
	assert.InDelta(t, (first.Y+last.Y)/2, middle.Y, 2)
}

func TestFigureThatCannotBeDrawnIsOneLineOfText(t *testing.T) {
	for name, f := range map[string]Figure{
		"zero":       {},
		"empty case": {Case: &volume.Case{}},
		"NaN":        {Case: rod(), Path: Path{Points: []volume.Point{{math.NaN()}}}},
	} {
		size, err := png.DecodeConfig(bytes.NewReader(f.PNG()))
		require.NoError(t, err, name)
		assert.Less(t, size.Height, 100, name)
	}
}
