package phantom_test

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
	"github.com/clew/clew/volume/phantom"
)

func generate(t testing.TB, size int, seed uint64) *volume.Case {
	c, err := phantom.Generate(phantom.Options{Size: size, Seed: seed})
	require.NoError(t, err)
	require.NoError(t, c.Validate())
	return c
}

func distance(a, b volume.Point) float64 {
	return math.Sqrt((a[0]-b[0])*(a[0]-b[0]) + (a[1]-b[1])*(a[1]-b[1]) + (a[2]-b[2])*(a[2]-b[2]))
}

func toCenterline(c *volume.Case, v volume.Voxel) float64 {
	least := math.Inf(1)
	for _, p := range c.Centerline {
		least = min(least, distance(p, v.Point()))
	}
	return least
}

func TestGeometryIsAsStated(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := generate(t, 0, seed)
			line := c.Centerline
			length := float64(len(line) - 1)
			assert.True(t, 300 <= length && length <= 600, "length %v", length)
			for i := 2; i < len(line); i++ {
				require.InDelta(t, 1, distance(line[i-1], line[i]), 1e-9)
				require.Greater(t, distance(line[i-2], line[i]), 2*math.Cos(0.1), "no turn has a radius under 5 voxels")
			}

			radius, voxels := 0.0, 0.0
			for i, inside := range c.Seg {
				if inside {
					radius, voxels = max(radius, toCenterline(c, c.Shape.Voxel(i))), voxels+1
				}
				require.True(t, inside == !math.IsInf(float64(c.GeodesicStart[i]), -1) && inside == (c.GeodesicEnd[i] >= 0))
			}
			assert.True(t, 2.99 <= radius && radius <= 4, "radius %v", radius)
			assert.InEpsilon(t, math.Pi*radius*radius*(length+4*radius/3), voxels, 0.03, "the volume of a capped tube")

			touching := 0.0
			for i, p := range line {
				wall := math.Inf(1)
				for j, q := range line {
					if j < i-25 || j > i+25 {
						wall = min(wall, distance(p, q)-2*radius)
					}
				}
				require.GreaterOrEqual(t, wall, 2.0)
				if wall <= 3 {
					touching++
				}
				require.Less(t, slices.Min(peakDistances(c, p)), 7.0, "peaks lie all along the tube")
			}
			assert.Greater(t, touching/length, 0.5)

			// The geodesic hugs the inside of bends but has no way through a wall.
			ratio := float64(c.GeodesicStart[c.Shape.Index(c.End)]) / (1.5 * length)
			assert.True(t, 0.75 < ratio && ratio < 1.02, "geodesic/length %v", ratio)
			for _, peak := range c.Peaks {
				assert.Less(t, toCenterline(c, peak), 1.5)
			}
		})
	}
}

func peakDistances(c *volume.Case, p volume.Point) []float64 {
	all := make([]float64, len(c.Peaks))
	for i, peak := range c.Peaks {
		all[i] = distance(p, peak.Point())
	}
	return all
}

func TestImageAndWallMapShowTheTube(t *testing.T) {
	var lumenHU, fatHU, lumenWall, boundaryWall []float64
	for seed := range uint64(6) {
		c := generate(t, 0, seed)
		assert.Equal(t, wallmap.Make(c.Image, c.Shape, c.Preparation), c.Wall, "the wall map comes from the image alone")
		for _, channel := range [][]float32{c.Image, c.Wall} {
			assert.True(t, slices.Min(channel) >= 0 && slices.Max(channel) <= 1)
		}
		for i := 1; i < len(c.Seg); i++ {
			hu := float64(c.Image[i])*400 - 150
			switch {
			case c.TruePath[i]:
				lumenHU, lumenWall = append(lumenHU, hu), append(lumenWall, float64(c.Wall[i]))
			case c.Seg[i-1] && !c.Seg[i]:
				boundaryWall = append(boundaryWall, float64(c.Wall[i]))
			case i%997 == 0 && toCenterline(c, c.Shape.Voxel(i)) > 10:
				fatHU = append(fatHU, hu)
			}
		}
	}
	assert.InDelta(t, 20, stat.Mean(lumenHU, nil), 8)
	assert.InDelta(t, 22, stat.StdDev(lumenHU, nil), 2, "noise and drift")
	assert.InDelta(t, -90, stat.Mean(fatHU, nil), 8)
	assert.Less(t, floats.Sum(lumenWall)/float64(len(lumenWall)), 0.03)
	slices.Sort(boundaryWall)
	assert.InDelta(t, wallmap.BoundaryLevel, boundaryWall[len(boundaryWall)/2], 0.12)
}

func TestSeedAloneDecidesTheCase(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := generate(t, 48, 5)
	runtime.GOMAXPROCS(3)
	assert.True(t, reflect.DeepEqual(one, generate(t, 48, 5)))
	assert.NotEqual(t, one.Centerline, generate(t, 48, 6).Centerline)
}

func TestSizes(t *testing.T) {
	for _, size := range []int{32, 33, 39, 40, 47, 96} {
		assert.Equal(t, volume.Shape{size, size, size}, generate(t, size, 1).Shape)
	}
	for _, size := range []int{-1, 31, 513} {
		_, err := phantom.Generate(phantom.Options{Size: size})
		assert.ErrorContains(t, err, "use 32 to 512")
	}
}

func BenchmarkGenerate(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		generate(b, 0, seed)
	}
}
