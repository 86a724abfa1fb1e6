package fodf

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// A line is a streamline that outlasts its iterator.
type line struct {
	seed   int
	points []volume.World
	stops  [2]env.Cause
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func collect(t *testing.T, p *track.Propagator, seeds []volume.World) (lines []line) {
	t.Helper()
	for s, err := range p.Streamlines(t.Context(), track.SeedsAt(seeds...)) {
		require.NoError(t, err)
		l := line{seed: int(s.Seed), stops: s.Stops}
		for _, p := range s.Points {
			l.points = append(l.points, volume.World{float64(p[0]), float64(p[1]), float64(p[2])})
		}
		lines = append(lines, l)
	}
	return lines
}

func propagate(t *testing.T, g *Getter, o track.PropagatorOptions, seeds []volume.World) []line {
	t.Helper()
	p, err := track.NewPropagator(g, o)
	require.NoError(t, err)
	defer p.Close()
	return collect(t, p, seeds)
}

func distance(a, b volume.World) float64 { return floats.Distance(a[:], b[:], 2) }

// reproduced counts the wanted lines that got has from the same seed, with every point within 0.002 mm. It also
// returns the largest distance among those.
func reproduced(want, got []line) (count int, worstMM float64) {
	for _, w := range want {
		for _, g := range got {
			if g.seed != w.seed || len(g.points) != len(w.points) {
				continue
			}
			var apart float64
			for i, p := range w.points {
				apart = max(apart, distance(p, g.points[i]))
			}
			if apart <= 0.002 {
				count, worstMM = count+1, max(worstMM, apart)
				break
			}
		}
	}
	return count, worstMM
}

func requireReproduced(t *testing.T, want, got []line) {
	t.Helper()
	count, worstMM := reproduced(want, got)
	t.Logf("%d of %d reproduced, within %.2g mm; %d tracked", count, len(want), worstMM, len(got))
	require.NotEmpty(t, want)
	require.GreaterOrEqual(t, float64(count), 0.99*float64(max(len(want), len(got))))
}

// obliqueGrid returns a turned affine with the given sides of a voxel, of which a negative one mirrors it.
func obliqueGrid(x, y, z float64) volume.Affine {
	a, turn := volume.Affine{{3: -31}, {3: 12}, {3: -55}, {3: 1}}, r3.NewRotation(0.9, r3.Vec{X: 1, Y: -2, Z: 1.5})
	for column, side := range []r3.Vec{{X: x}, {Y: y}, {Z: z}} {
		v := turn.Rotate(side)
		a[0][column], a[1][column], a[2][column] = v.X, v.Y, v.Z
	}
	return a
}

// crossing returns the bundles on a coarse grid, and n seeds spread through them.
func crossing(affine volume.Affine, basis Basis, frame Frame, order, n int) (sh, stop *volume.Volume, seeds []volume.World) {
	p := bundles.Phantom{Affine: affine, Order: order, Harmonics: basis.At, World: frame == WorldFrame}
	for axis, mm := range affine.SpacingMM() {
		p.Shape[axis] = int(math.Ceil(76 / mm))
	}
	sh, stop = p.Volumes()
	seeds = bundles.Seeds(bundles.Core(stop), 2)
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(seeds), func(i, j int) { seeds[i], seeds[j] = seeds[j], seeds[i] })
	return sh, stop, seeds[:n:n]
}

// uniformField returns 9³ voxels that all hold the same coefficients, and a stopping map of ones.
func uniformField(affine volume.Affine, coefficients []float64) (sh, stop *volume.Volume) {
	shape := volume.Shape{9, 9, 9}
	sh = &volume.Volume{Shape: shape, Affine: affine}
	for _, c := range coefficients {
		sh.Data = append(sh.Data, slices.Repeat([]float32{float32(c)}, shape.Len())...)
	}
	return sh, &volume.Volume{Shape: shape, Affine: affine, Data: slices.Repeat([]float32{1}, shape.Len())}
}

func data(t *testing.T, name string) string { return fixture.Path(t, "tractography/"+name) }

func readRows(t *testing.T, name string) (rows [][]float64) {
	for text := range strings.Lines(string(must(os.ReadFile(data(t, name))))) {
		var row []float64
		for _, word := range strings.Fields(text) {
			row = append(row, must(strconv.ParseFloat(word, 64)))
		}
		rows = append(rows, row)
	}
	return rows
}

func seriesOf(p bundles.Phantom, directions int) (dwi *volume.Volume, gradients []Gradient) {
	dwi, along := p.Series(directions)
	gradients = make([]Gradient, 1)
	for _, v := range along[1:] {
		gradients = append(gradients, Gradient{bundles.B, v})
	}
	return dwi, gradients
}

// regridded returns a map's nearest values on another grid.
func regridded(m *volume.Volume, shape volume.Shape, affine volume.Affine) *volume.Volume {
	out := &volume.Volume{Shape: shape, Affine: affine, Data: make([]float32, shape.Len())}
	for i := range out.Data {
		if v := m.Affine.ToVoxel(affine.ToWorld(shape.Voxel(i).Point())).Voxel(); m.Shape.Contains(v) {
			out.Data[i] = m.Data[m.Shape.Index(v)]
		}
	}
	return out
}
