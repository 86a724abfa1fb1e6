package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBenchTractsSavesWhatItTimes(t *testing.T) {
	dir := t.TempDir()
	var timed, tracked struct {
		Points     int
		PointsPerS float64 `json:"points_per_s"`
	}
	clew(t, "bench", "tracts", "--seed-grid", "1", "--seconds", "0", "--save", dir, "--device", "cpu", "--json").decode(t, &timed)
	assert.Positive(t, timed.PointsPerS)
	assert.Greater(t, timed.Points, 4250*90)

	in := func(name string) string { return filepath.Join(dir, name) }
	clew(t, "tracts", "--sh", in("sh.nii"), "--basis", "tournier07", "--stop", in("stop.nii"), "--threshold", "0.25",
		"--seeds", in("seeds.txt"), "--getter", "prob", "--out", in("out.tck"), "--device", "cpu", "--json").decode(t, &tracked)
	assert.Equal(t, timed.Points, tracked.Points)

	clew(t, "bench", "tracts", "--getter", "eudx").fails(t, exitUsage, "det, prob, ptt or boot")
	clew(t, "bench", "tracts", "--seed-grid", "0").fails(t, exitUsage, "--seed-grid")
}
