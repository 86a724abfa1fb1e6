package pathfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

// VTK 9 reads the radii 1.5, 2 and 0.25 from these bytes.
func TestPolydataCarriesRadii(t *testing.T) {
	paths, radii := [][]volume.World{{{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}}}, []float64{1.5, 2, 0.25}
	for name, want := range map[string]string{
		"a.vtk": "\nPOINT_DATA 3\nSCALARS Radius float 1\nLOOKUP_TABLE default\n\x3f\xc0\x00\x00\x40\x00\x00\x00\x3e\x80\x00\x00\n",
		"a.vtp": `Name="Radius" format="binary">DAAAAAAAAAAAAMA/AAAAQAAAgD4=</DataArray>`,
	} {
		file := filepath.Join(t.TempDir(), name)
		require.ErrorContains(t, Write(file, paths, WithRadii(radii[:2])), "2 radii for 3 points")
		require.NoError(t, Write(file, paths, WithRadii(radii)))
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Contains(t, string(text), want)
		read, err := Read(file)
		require.NoError(t, err)
		assert.Equal(t, paths, read)
	}
}
