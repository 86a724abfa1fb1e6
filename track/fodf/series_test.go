package fodf

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func TestLog32(t *testing.T) {
	for x := float32(1e-30); x < 1e10; x *= 1.0137 {
		require.InDelta(t, math.Log(float64(x)), log32(x), 3e-7*max(math.Abs(math.Log(float64(x))), 1))
	}
}

func TestTheFrameOfTheGradientsIsToldFromTheData(t *testing.T) {
	sh, stop, seeds := crossing(obliqueGrid(3, 3, 3), Descoteaux07Legacy, VoxelFrame, 2, 20)
	dwi, gradients := seriesOf(bundles.Phantom{Shape: sh.Shape, Affine: sh.Affine}, 30)
	field := must(NewSeries(dwi, stop, gradients, SeriesOptions{}))
	assert.Equal(t, []any{VoxelFrame, 4}, []any{field.Frame(), field.Order()})
	g := must(NewGetter(field, Options{Threshold: bundles.Threshold}))
	want := propagate(t, g, track.PropagatorOptions{Threads: 1}, seeds)
	require.Equal(t, want, propagate(t, g, track.PropagatorOptions{Threads: 3, Chunk: 7, Lanes: 5}, seeds))

	for i := range gradients {
		gradients[i].Along[0] *= -1
	}
	field = must(NewSeries(dwi, stop, gradients, SeriesOptions{}))
	assert.Equal(t, FSLFrame, field.Frame())
	assert.Empty(t, field.Warnings())
	_, wanted := densityOf(want, sh)
	_, points := densityOf(propagate(t, must(NewGetter(field, Options{Threshold: bundles.Threshold})), track.PropagatorOptions{}, seeds), sh)
	assert.InEpsilon(t, wanted, points, 0.2)
	assert.Len(t, must(NewSeries(dwi, stop, gradients, SeriesOptions{Frame: VoxelFrame})).Warnings(), 1)
}

func TestNewSeriesRefuses(t *testing.T) {
	p := bundles.Phantom{Shape: volume.Shape{3, 3, 3}, Affine: volume.Identity()}
	stop := &volume.Volume{Shape: p.Shape, Affine: p.Affine, Data: make([]float32, 27)}
	for want, spoil := range map[string]func(g []Gradient, o *SeriesOptions) []Gradient{
		"21 volumes, and there are 20": func(g []Gradient, _ *SeriesOptions) []Gradient { return g[1:] },
		"no table of gradients":        func([]Gradient, *SeriesOptions) []Gradient { return nil },
		"from 1000 to 2000":            func(g []Gradient, _ *SeriesOptions) []Gradient { g[3].B = 1000; return g },
		"an unweighted volume":         func(g []Gradient, _ *SeriesOptions) []Gradient { g[0] = g[1]; return g },
		"volume 3 has":                 func(g []Gradient, _ *SeriesOptions) []Gradient { g[2].Along[0] = math.NaN(); return g },
		"order 6 needs from 29":        func(g []Gradient, o *SeriesOptions) []Gradient { o.Order = 6; return g },
		"must be even":                 func(g []Gradient, o *SeriesOptions) []Gradient { o.Order = 3; return g },
		"csa":                          func(g []Gradient, o *SeriesOptions) []Gradient { o.Model = "dti"; return g },
		"do not cover the sphere":      func(g []Gradient, _ *SeriesOptions) []Gradient { return append(g[:1], slices.Repeat(g[1:3], 10)...) },
	} {
		dwi, gradients := seriesOf(p, 20)
		var o SeriesOptions
		gradients = spoil(gradients, &o)
		_, err := NewSeries(dwi, stop, gradients, o)
		assert.ErrorContains(t, err, want)
	}
}

func TestGradientsAreReadAsPeopleSaveThem(t *testing.T) {
	read := func(values, vectors string) ([]Gradient, error) {
		bvals, bvecs := filepath.Join(t.TempDir(), "bvals"), filepath.Join(t.TempDir(), "bvecs")
		require.NoError(t, os.WriteFile(bvals, []byte(values), 0o666))
		require.NoError(t, os.WriteFile(bvecs, []byte(vectors), 0o666))
		return ReadGradients(bvals, bvecs)
	}
	for values, vectors := range map[string]string{
		"0 1000 \n":              "0 0.6\n0 0\n0 -0.8\n",
		"\ufeff0\r\n1e3\r\n\r\n": "# x y z\r\n0,0,0\r\n0.6,\t0,-0.8",
	} {
		assert.Equal(t, []Gradient{{}, {1000, [3]float64{0.6, 0, -0.8}}}, must(read(values, vectors)))
	}
	for want, texts := range map[string][2]string{
		"holds no numbers": {"", "0 0 0"}, "is no number": {"b", "0 0 0"}, "several rows and columns": {"0 0\n0 0", "0 0 0"},
		"the 2 b-values need": {"0 1000", "0 0 0"}, "a decimal mark is a point": {"0 1000", "0 0,6\n0 0\n0 -0,8"},
	} {
		_, err := read(texts[0], texts[1])
		assert.ErrorContains(t, err, want)
	}
}
