package released

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

func TestACaseOfVersion1IsTracked(t *testing.T) {
	c, err := volume.ReadCase("testdata/v1/case.npz")
	require.NoError(t, err)
	path, err := track.Tracker{}.Follow(t.Context(), c)
	require.NoError(t, err)
	assert.True(t, path.Metrics.Success)
	assert.Equal(t, track.Sure, path.Verdict)
}

// The values are those that NumPy reads from the file.
func TestACaseOfVersion2OpensWhole(t *testing.T) {
	c, err := volume.ReadCase("testdata/v2/case.npz")
	require.NoError(t, err)
	assert.Equal(t, volume.Shape{36, 12, 12}, c.Shape)
	start, end := c.Ends()
	assert.InDeltaSlice(t, []float64{5.25, 5.75, 5.25, 29.75, 5.25, 5.25}, append(start[:], end[:]...), 1e-9)
	assert.Equal(t, 1.5, c.MaskVoxelMM)
	assert.Equal(t, volume.Preparation{SpacingMM: 1, Window: [2]float64{-150, 250}, WallFilter: "dark", WallRange: [2]float64{0, 0.151}}, c.Preparation)
	assert.Equal(t, []volume.Repair{
		{Kind: volume.Bridged, Position: volume.World{5.102564102564102, 5.717948717948718, 15}, VolumeML: 0.0585, GapMM: 1.5},
		{Kind: volume.Filled, Position: volume.World{5, 5, 24}, VolumeML: 0.0015},
	}, c.Repairs)
	assert.Len(t, c.Peaks, 7)
	sums := make([]float64, 5)
	for i, inside := range c.Seg {
		if sums[0], sums[1] = sums[0]+float64(c.Image[i]), sums[1]+float64(c.Wall[i]); inside {
			sums[2], sums[3], sums[4] = sums[2]+1, sums[3]+float64(c.GeodesicStart[i]), sums[4]+float64(c.GeodesicEnd[i])
		}
	}
	assert.InDeltaSlice(t, []float64{2027.249978, 1449.232506, 1170, 15736.061121, 15767.383281}, sums, 1e-5)
}

// The values are those that NumPy reads from the file, whose tube is 3.4 mm in radius and holds one slice of gas.
func TestACaseOfVersion3OpensWhole(t *testing.T) {
	c, err := volume.ReadCase("testdata/v3/case.npz")
	require.NoError(t, err)
	require.True(t, c.HasDetail())
	assert.Equal(t, volume.Shape{30, 12, 12}, c.Detail.Shape)
	sums := make([]float64, 3)
	for i, value := range c.Scan().Data {
		sums[0], sums[1], sums[2] = sums[0]+float64(value), sums[1]+float64(c.Detail.Share[i]), sums[2]+float64(c.Image[i])
	}
	assert.InDeltaSlice(t, []float64{-274257.996165, 730.708663, 993.262930}, sums, 1e-5)

	c.Seg[c.Shape.Index(c.Start)] = false
	assert.False(t, c.HasDetail(), "it is of the mask as it was")
}
