package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func TestPhantomSetsRepeatAndDoNotOverlap(t *testing.T) {
	set := func(args ...string) (contents []string) {
		var result struct{ Files []string }
		clew(t, append([]string{"phantom", "--out", t.TempDir(), "--count", "2", "--size", "32", "--json"}, args...)...).decode(t, &result)
		require.Len(t, result.Files, 2)
		for _, file := range result.Files {
			c, err := volume.ReadCase(file)
			require.NoError(t, err)
			assert.Equal(t, volume.Shape{32, 32, 32}, c.Shape)
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			contents = append(contents, string(data))
		}
		return contents
	}
	first, again, other := set("--threads", "1"), set("--threads", "2"), set("--seed", "1")
	assert.True(t, first[0] == again[0] && first[1] == again[1])
	assert.Len(t, map[string]bool{first[0]: true, first[1]: true, other[0]: true, other[1]: true}, 4)
}

func TestPhantomRefusesBadUsage(t *testing.T) {
	out := filepath.Join(t.TempDir(), "cases")
	clew(t, "phantom").fails(t, exitUsage, "--out")
	clew(t, "phantom", "--out", out, "--count", "0").fails(t, exitUsage, "--count")
	clew(t, "phantom", "--out", out, "--size", "8").fails(t, exitUsage, "--size", "32 to 512")
	clew(t, "phantom", "--out", out, "--length", "500").fails(t, exitUsage, "--length", "needs --bowel")
	clew(t, "phantom", "--out", out, "--bowel", "--hard").fails(t, exitUsage, "--hard", "--bowel")
	clew(t, "phantom", "--out", out, "--bowel", "--length", "0").fails(t, exitUsage, "--length", "300 to 8000")
	clew(t, "phantom", "--out", out, "--bowel", "--into", "absent.nii").fails(t, exitError, "absent.nii")
	assert.NoDirExists(t, out)
}

func TestASimulatedBowelIsPreparedAndTrackedAsAUsersIs(t *testing.T) {
	t.Chdir(t.TempDir())
	simulate := []string{"phantom", "--out", "subjects", "--count", "1", "--bowel", "--length", "700"}
	clew(t, simulate...).ok(t)
	clew(t, "prepare", "subjects/bowel-000", "--out", "cases").ok(t)
	var result map[string]any
	clew(t, "track", "cases/bowel-000.npz", "--out", "path.csv", "--json").decode(t, &result)
	assert.Subset(t, result, map[string]any{"method": "search", "success": true})
	assert.InEpsilon(t, 700, result["length_mm"], 0.05)

	clew(t, "phantom", "--out", "laid", "--count", "1", "--bowel", "--length", "300", "--into", "subjects/bowel-000/ct.nii.gz").ok(t)
	assert.FileExists(t, "laid/bowel-000/ct.nii.gz")

	clew(t, simulate...).ok(t)
	clew(t, append(simulate, "--seed", "1")...).fails(t, exitError, "ct.nii.gz", "--force")
	require.NoError(t, os.WriteFile("subjects/bowel-000/centerline.csv", []byte("x,y,z\n"), 0o666))
	clew(t, simulate...).fails(t, exitError, "centerline.csv", "--force")
}
