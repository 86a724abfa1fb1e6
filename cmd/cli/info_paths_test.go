package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func TestInfoCountsEveryPathFormat(t *testing.T) {
	type counts struct {
		Streamlines, Points int
		LengthMM            float64 `json:"length_mm"`
	}
	for _, extension := range pathfile.WriteExtensions() {
		for want, paths := range map[counts][][]volume.World{{}: nil, {2, 3, 5}: {{{0, 0, 1}, {3, 4, 1}}, {{7, 8, 9}}}} {
			file := filepath.Join(t.TempDir(), "p"+extension)
			require.NoError(t, pathfile.Write(file, paths))
			var got counts
			clew(t, "info", file, "--json").decode(t, &got)
			assert.Equal(t, want, got, extension)
		}
	}
}
