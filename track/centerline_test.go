package track

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

func TestNoCentrelineInASubjectFolderIsPassedOver(t *testing.T) {
	line := []volume.World{{1, 2, 3}, {4, 5, 6}}
	texts := map[string]string{
		"centerline.txt":  "1 2 3\n4 5 6\n",
		"Centreline.FCSV": "# Markups fiducial file version = 5.6\n# CoordinateSystem = LPS\n1,-1,-2,3\n2,-4,-5,6\n",
	}
	read := func(names ...string) ([]volume.World, error) {
		s := prepare.Subject{Dir: t.TempDir()}
		require.NoError(t, os.Mkdir(filepath.Join(s.Dir, "centreline"), 0o777))
		for _, name := range append(names, "centerline.doubts.mrk.json", "centerline.png", "._centerline.csv", "centerline.csv~") {
			if file := filepath.Join(s.Dir, name); name == "centerline.vtp" {
				require.NoError(t, pathfile.Write(file, [][]volume.World{line}))
			} else {
				require.NoError(t, os.WriteFile(file, []byte(texts[name]), 0o666))
			}
		}
		err := ReadCenterline(&s)
		return s.Centerline, err
	}
	for _, name := range []string{"centerline.txt", "Centreline.FCSV", "centerline.vtp"} {
		got, err := read(name)
		require.NoError(t, err, name)
		assert.Equal(t, line, got, name)
	}
	got, err := read()
	require.NoError(t, err)
	assert.Empty(t, got)

	_, err = read("centerline.txt", "centerline.vtp")
	assert.ErrorContains(t, err, "several centrelines, centerline.txt and centerline.vtp")
	_, err = read("centerline.txt", "centerline.xlsx")
	assert.ErrorContains(t, err, "several centrelines, centerline.txt and centerline.xlsx")
	_, err = read("centerline.xlsx")
	assert.ErrorContains(t, err, "centerline.xlsx is in no path format; save it as one of .csv,")
}
