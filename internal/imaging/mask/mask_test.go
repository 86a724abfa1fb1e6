package mask

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

func draw(shape volume.Shape, inside func(p volume.Point) bool) []bool {
	grid := make([]bool, shape.Len())
	for i := range grid {
		grid[i] = inside(shape.Voxel(i).Point())
	}
	return grid
}

func between(a, b volume.Voxel, spacing [3]float64) float64 {
	return math.Hypot(math.Hypot(float64(a[0]-b[0])*spacing[0], float64(a[1]-b[1])*spacing[1]), float64(a[2]-b[2])*spacing[2])
}

func TestDistanceTransformMatchesSciPy(t *testing.T) {
	path := fixture.Path(t, "preprocessing/filters.npz")
	size, set, err := npz.Load(path, "mask")
	require.NoError(t, err)
	_, want, err := npz.Load(path, "edt_spacing_2_1_1p5")
	require.NoError(t, err)
	shape := volume.Shape(size)
	inside := draw(shape, func(p volume.Point) bool { return set[shape.Index(p.Voxel())] != 0 })
	assert.InDeltaSlice(t, want, DistanceTransform(inside, shape, [3]float64{2, 1, 1.5}), 1e-6)
}

func TestDistanceTransformMatchesBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		shape := volume.Shape{1 + r.IntN(8), 1 + r.IntN(8), 1 + r.IntN(8)}
		spacing, density := [3]float64{0.3 + r.Float64(), 1, 1 + 3*r.Float64()}, math.Sqrt(r.Float64())
		inside := draw(shape, func(volume.Point) bool { return r.Float64() < density })
		inside[r.IntN(len(inside))] = false
		for i, got := range DistanceTransform(inside, shape, spacing) {
			want := math.Inf(1)
			for j, set := range inside {
				if !set {
					want = min(want, between(shape.Voxel(i), shape.Voxel(j), spacing))
				}
			}
			require.InDelta(t, want, got, 1e-5)
		}
	}
}

func TestGeodesicOfAnOpenBoxIsEuclidean(t *testing.T) {
	shape, spacing, source := volume.Shape{20, 40, 30}, [3]float64{2, 1, 1.5}, volume.Voxel{3, 0, 5}
	m := Crop(shape, draw(shape, func(volume.Point) bool { return true }))
	for i, got := range Paste(m, m.Geodesic(m.Index(source), spacing), shape, 0) {
		want := between(shape.Voxel(i), source, spacing)
		require.InDelta(t, want, got, 0.9+0.01*want)
	}
}

// arch is half a torus of radii 20 and 4 around (5, 0, 25), with ends at y = 0.
func arch() *Mask {
	shape := volume.Shape{11, 26, 51}
	return Crop(shape, draw(shape, func(p volume.Point) bool { return fromArchAxis(p) < 4 }))
}

func fromArchAxis(p volume.Point) float64 { return math.Hypot(p[0]-5, math.Hypot(p[1], p[2]-25)-20) }

func TestGeodesicGoesRoundABend(t *testing.T) {
	m := arch()
	source := m.Index(volume.Voxel{5, 0, 5})
	g := m.Geodesic(source, Cubes)
	// Two tangents to the inner circle, and the arc between them. The voxels' staircase adds a little.
	assert.InEpsilon(t, 2*12+16*(math.Pi-2*math.Acos(0.8)), g[m.Index(volume.Voxel{5, 0, 45})], 0.07)
	faces := m.Faces()
	for i, set := range m.Inside {
		require.Equal(t, set, g[i] >= 0)
		if set && i != source {
			require.True(t, slices.ContainsFunc(faces[:], func(f int) bool { return g[i+f] >= 0 && g[i+f] < g[i] }))
		}
	}
}

func TestRoutesKeepToTheAxis(t *testing.T) {
	m := arch()
	from, to := m.Index(volume.Voxel{5, 0, 5}), m.Index(volume.Voxel{5, 0, 45})
	route := slices.Collect(m.Routes(to, m.Depth(Cubes), Cubes).From(from))
	assert.Equal(t, to, route[len(route)-1])
	for _, at := range route {
		assert.LessOrEqual(t, fromArchAxis(m.Voxel(at).Point()), 1.0)
	}
}

func TestExtremitiesOfARingWithTails(t *testing.T) {
	// From the seed, the opposite side of the ring is farthest, and the seed is farthest from that.
	shape := volume.Shape{1, 61, 91}
	m := Crop(shape, draw(shape, func(p volume.Point) bool {
		fromCentre := math.Hypot(p[1]-30, p[2]-45)
		return math.Abs(fromCentre-28) < 2 || fromCentre > 28 && math.Abs(p[1]-30) < 2
	}))
	a, b, err := m.Extremities(t.Context(), m.Index(volume.Voxel{0, 2, 45}), Cubes)
	require.NoError(t, err)
	assert.ElementsMatch(t, []int{0, 90}, []int{m.Voxel(a)[2], m.Voxel(b)[2]})
}

func TestPiecesJoinByFacesOnly(t *testing.T) {
	shape := volume.Shape{1, 3, 4}
	m := Crop(shape, []bool{
		true, false, true, true,
		false, true, false, true,
		false, false, false, true,
	})
	labels, sizes := m.Pieces()
	assert.Equal(t, []int{1, 4, 1}, sizes)
	assert.Equal(t, []int32{1, 0, 2, 2, 0, 3, 0, 2, 0, 0, 0, 2}, Paste(m, labels, shape, 0))
	piece := m.Piece(labels, 2)
	assert.True(t, piece.Has(volume.Voxel{0, 2, 3}))
	assert.False(t, piece.Has(volume.Voxel{0, 1, 1}))
	assert.Nil(t, Crop(shape, make([]bool, 12)))
}

func TestPeaksFollowATaperingTube(t *testing.T) {
	shape := volume.Shape{15, 15, 90}
	m := Crop(shape, draw(shape, func(p volume.Point) bool { return math.Hypot(p[0]-7, p[1]-7) < 6.5-p[2]/16 }))
	peaks := m.Peaks(m.Depth(Cubes))
	slices.SortFunc(peaks, func(a, b volume.Voxel) int { return a[2] - b[2] })
	assert.Less(t, peaks[0][2], 10)
	assert.Greater(t, peaks[len(peaks)-1][2], 84)
	for i, p := range peaks[1:] {
		assert.Equal(t, [2]int{7, 7}, [2]int(p[:2]))
		gap := p[2] - peaks[i][2]
		assert.True(t, 4 <= gap && gap <= 12, "gap %d at %v", gap, p)
	}
}
