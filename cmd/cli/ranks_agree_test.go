package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRanksCompareDetachedVoxels(t *testing.T) {
	for header, data := range map[string]string{"pair.hdr": "pair.img", "itk-detached.nhdr": "itk-detached.raw.gz"} {
		describe := func(change byte) map[string]string {
			dir := t.TempDir()
			require.NoError(t, os.CopyFS(dir, os.DirFS("../../volume/testdata/formats")))
			voxels, err := os.ReadFile(filepath.Join(dir, data))
			require.NoError(t, err)
			voxels[len(voxels)-1] += change
			require.NoError(t, os.WriteFile(filepath.Join(dir, data), voxels, 0o666))
			cmd, work := newTractsCommand(), map[string]string{}
			require.NoError(t, cmd.Flags().Set("sh", filepath.Join(dir, header)))
			describeTracking(cmd, nil, work)
			return work
		}
		assert.Equal(t, describe(0), describe(0), header)
		assert.NotEqual(t, describe(0), describe(1), header)
	}
}
