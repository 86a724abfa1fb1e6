package cli

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// Two tubes cross one above the other, and touch. The start is in one and the end in the other.
func TestAStretchThatIsNotJoinedIsReportedAndWrittenWithTheDoubts(t *testing.T) {
	t.Chdir(t.TempDir())
	shape, affine := volume.Shape{36, 80, 80}, volume.Affine{{1.8}, {1: 1.8}, {2: 1.8}, {3: 1}}
	ct, mask := make([]float32, shape.Len()), make([]float32, shape.Len())
	for i := range ct {
		v := shape.Voxel(i)
		switch off := min(math.Hypot(float64(v[0]-13), float64(v[1]-40)), math.Hypot(float64(v[0]-22), float64(v[2]-40))); {
		case off < 3.8:
			ct[i], mask[i] = 10, 1
		case off < 5.2:
			ct[i], mask[i] = 110, 1
		default:
			ct[i] = -90
		}
	}
	require.NoError(t, volume.Write("ct.nii", &volume.Volume{Shape: shape, Affine: affine, Data: ct}))
	require.NoError(t, volume.Write("mask.nii", &volume.Volume{Shape: shape, Affine: affine, Data: mask}))
	args := []string{"track", "--ct", "ct.nii", "--seg", "mask.nii", "--start", "4,72,23.4", "--end", "72,4,39.6", "--method", "search", "--out", "path.csv"}

	var result struct {
		Stop, Verdict string
		Stretches     []stretch
	}
	clew(t, append(args, "--json")...).decode(t, &result)
	assert.Equal(t, [2]string{"fell_short", "doubtful"}, [2]string{result.Stop, result.Verdict})
	require.Len(t, result.Stretches, 1)
	assert.InDeltaSlice(t, []float64{72, 4, 39.6}, result.Stretches[0].From[:], 1e-6)
	assert.InDelta(t, 135, result.Stretches[0].LengthMM, 10)

	markups, err := pathfile.Read("path.csv.doubts.mrk.json")
	require.NoError(t, err)
	assert.InDelta(t, result.Stretches[0].LengthMM, curve.Of(markups[len(markups)-1]).Length(), 1e-6)
	assert.Contains(t, clew(t, args...).ok(t).stdout, fmt.Sprintf("Not joined to it: %.0f mm of tube from 72.0,4.0,39.6", result.Stretches[0].LengthMM))
}
