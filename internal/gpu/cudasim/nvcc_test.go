//go:build gpu

package cudasim_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"
)

func TestLibdevice(t *testing.T) {
	home := os.Getenv("CLEW_NVCC_HOME")
	if home == "" {
		t.Skip("needs CLEW_NVCC_HOME")
	}
	path := filepath.Join(t.TempDir(), "libdevice.ptx")
	out, err := exec.Command(filepath.Join(home, "bin", "nvcc"), "-ptx", "-arch=compute_80", "testdata/libdevice.cu", "-o", path).CombinedOutput()
	require.NoError(t, err, "%s", out)
	ptx, err := os.ReadFile(path)
	require.NoError(t, err)

	// Large arguments take the slow path of sin and cos, with its tables, local arrays and carries.
	xs := []float32{0, 1, 1e-40, 3e9, 1e22, -1e30, float32(math.Inf(1)), float32(math.NaN())}
	for x := 1e-6; len(xs) < 256; x *= 1.17 {
		xs = append(xs, float32(x), float32(-x/1e3))
	}
	functions := []func(float64) float64{
		math.Exp, math.Expm1, math.Log, math.Log1p, math.Sin, math.Cos, math.Tanh, math.Erf, math.Erfc,
		func(x float64) float64 { y, _ := math.Lgamma(x); return y },
		func(x float64) float64 { return math.Pow(x, 1.75) },
	}
	r := newRig(t)
	results := r.allocate(int64(len(xs)) * 22 * 8)
	r.must(r.launch(r.load(string(ptx)), len(xs)/64, 64, results, upload(r, xs)))
	for i, got := range download[[2][11]float64](r, results, len(xs)) {
		for j, f := range functions {
			want := f(float64(xs[i]))
			assert.True(t, near(float64(float32(want)), got[0][j], 1e-6, 1e-44), "float function %d of %g: %g, not %g", j, xs[i], got[0][j], want)
			assert.True(t, near(want, got[1][j], 1e-13, 1e-320), "double function %d of %g: %g, not %g", j, xs[i], got[1][j], want)
		}
	}
}

func near(want, got, relative, absolute float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return want == got || math.IsNaN(want) && math.IsNaN(got)
	}
	return math.Abs(got-want) <= relative*math.Abs(want)+absolute
}

func TestEveryShippedKernelLoads(t *testing.T) {
	r := simulatorRig(t)
	paths, err := filepath.Glob("../../../*/ptx/*.ptx")
	r.must(err)
	compilers, err := filepath.Glob("../../../graph/internal/gpu/ptx/*.ptx")
	r.must(err)
	require.NotEmpty(t, paths)
	require.NotEmpty(t, compilers)
	entry := regexp.MustCompile(`\.entry (\w+)`)
	for _, path := range append(paths, compilers...) {
		ptx, err := os.ReadFile(path)
		r.must(err)
		m, err := cu.LoadData(string(ptx))
		require.NoError(t, err, path)
		for _, match := range entry.FindAllSubmatch(ptx, -1) {
			_, err := m.Function(string(match[1]))
			assert.NoError(t, err, "%s in %s", match[1], path)
		}
		r.must(m.Unload())
	}
}
