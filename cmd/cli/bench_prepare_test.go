package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/files/npz"
	"github.com/clew/clew/volume"
)

func TestBenchPrepareSavesItsWork(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var result map[string]any
	clew(t, "bench", "prepare", "--shape", "120,105,96", "--save", dir, "--threads", "1", "--json").decode(t, &result)
	assert.Contains(t, result, "seconds")
	assert.EqualValues(t, 120*105*96, result["voxels"])

	shape, _, err := npz.Load(filepath.Join(dir, "scan.npz"), "ct")
	require.NoError(t, err)
	assert.Equal(t, []int{96, 105, 120}, shape)
	c, err := volume.ReadCase(filepath.Join(dir, "case.npz"))
	require.NoError(t, err)
	assert.Equal(t, volume.Shape{64, 56, 64}, c.Shape)
}

func TestBenchPrepareRefusesBadShapes(t *testing.T) {
	clew(t, "bench", "prepare", "--shape", "128,128").fails(t, exitUsage, "--shape needs three numbers, as X,Y,Z, but has 2")
	clew(t, "bench", "prepare", "--shape", "128,128,95").fails(t, exitUsage, "--shape is 95")
}
