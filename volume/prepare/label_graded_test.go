package prepare

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

func mapped(v *volume.Volume, f func(i int, value float64) float64) *volume.Volume {
	out := &volume.Volume{Shape: v.Shape, Data: make([]float32, len(v.Data))}
	for i, value := range v.Data {
		out.Data[i] = float32(f(i, float64(value)))
	}
	return out
}

func rounded(v *volume.Volume) *volume.Volume {
	return mapped(v, func(_ int, value float64) float64 { return math.Round(value) })
}

// shifted interpolates a volume at a fraction of a voxel along each axis: linearly, or by Catmull and Rom's spline.
func shifted(v *volume.Volume, t float64, spline bool) *volume.Volume {
	weights := []float64{0, 1 - t, t, 0}
	if spline {
		weights = []float64{-t * (1 - t) * (1 - t) / 2, 1 + t*t*(3*t-5)/2, t * (1 + 4*t - 3*t*t) / 2, -t * t * (1 - t) / 2}
	}
	for _, stride := range []int{1, v.Shape[2], v.Shape[2] * v.Shape[1]} {
		data := v.Data
		v = mapped(v, func(i int, _ float64) (sum float64) {
			for k, w := range weights {
				sum += w * float64(data[min(max(i+(k-1)*stride, 0), len(data)-1)])
			}
			return sum
		})
	}
	return v
}

// balls has a ball for each function, which gives the value at a depth in voxels below its surface.
func balls(values ...func(depth float64) float64) *volume.Volume {
	shape := volume.Shape{22 * len(values), 22, 22}
	return mapped(&volume.Volume{Shape: shape, Data: make([]float32, shape.Len())}, func(i int, _ float64) float64 {
		at := shape.Voxel(i)
		return values[at[0]/22](7 - math.Hypot(math.Hypot(float64(at[0]%22-11), float64(at[1]-11)), float64(at[2]-11)))
	})
}

func solid(label float64) func(float64) float64 {
	return func(depth float64) float64 { return label * min(max(math.Ceil(depth), 0), 1) }
}

func voxelsOf(t *testing.T, v *volume.Volume, label string) (n int) {
	t.Helper()
	m, _, err := selectLabel(v, label)
	require.NoError(t, err)
	for _, inside := range m.Inside {
		if inside {
			n++
		}
	}
	return n
}

func TestAnInterpolatedLabelMapIsRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 12 {
		other := float64(19 + r.IntN(90))
		blurred := shifted(balls(solid(18), solid(other)), 0.2+0.6*r.Float64(), i%2 == 0)
		for _, label := range []string{"", "18"} {
			for _, v := range []*volume.Volume{blurred, rounded(blurred)} {
				_, _, err := selectLabel(v, label)
				assert.ErrorIs(t, err, errInterpolated, "trial %d", i)
			}
		}
	}
	_, _, err := selectLabel(shifted(balls(solid(1), solid(2)), 0.5, false), "1")
	assert.ErrorIs(t, err, errInterpolated)
}

func TestTheRealLabelMapIsRefusedOnlyOnceInterpolated(t *testing.T) {
	labels, err := volume.Read(fixture.Path(t, "ct/abdomen/labels.nii.gz"))
	require.NoError(t, err)
	assert.Positive(t, voxelsOf(t, labels, "18"))
	blurred := shifted(labels, 0.3, false)
	for _, v := range []*volume.Volume{blurred, rounded(blurred)} {
		_, _, err := selectLabel(v, "18")
		assert.ErrorIs(t, err, errInterpolated)
	}
}

func TestOneGradedStructureIsCutAtHalfItsHeight(t *testing.T) {
	want := voxelsOf(t, balls(solid(1)), "")
	sigmoid := func(height float64) *volume.Volume {
		return balls(func(depth float64) float64 { return height / (1 + math.Exp(-3*depth)) })
	}
	for name, c := range map[string]struct {
		seg   *volume.Volume
		label string
	}{
		"probabilities": {sigmoid(1), ""}, "as label 1": {sigmoid(1), "1"}, "per cent": {sigmoid(100), ""},
		"to 255": {sigmoid(255), ""}, "bytes": {rounded(sigmoid(255)), ""},
		"linear":        {shifted(balls(solid(1)), 0.4, false), "1"},
		"one label":     {shifted(balls(solid(18)), 0.4, false), "18"},
		"spline":        {shifted(balls(solid(1)), 0.4, true), ""},
		"spline of 18":  {shifted(balls(solid(18)), 0.4, true), ""},
		"spline of 255": {shifted(balls(solid(255)), 0.4, true), ""},
	} {
		t.Run(name, func(t *testing.T) { assert.InEpsilon(t, want, voxelsOf(t, c.seg, c.label), 0.07) })
	}
	_, _, err := selectLabel(sigmoid(255), "18")
	assert.ErrorContains(t, err, "no label 18")
}

func TestThinWallsAreTrueLabels(t *testing.T) {
	walled := func(wall float64) func(float64) float64 {
		return func(depth float64) float64 { return solid(wall)(depth) + solid(1)(depth-1) }
	}
	seg := balls(walled(1), walled(3), walled(5))
	assert.Equal(t, voxelsOf(t, balls(solid(1)), ""), voxelsOf(t, seg, "3")+voxelsOf(t, seg, "4"))
}
