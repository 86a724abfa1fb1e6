package prepare_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// headersIn returns a folder of volumes that have no voxels.
func headersIn(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		store(t, filepath.Join(dir, name), &volume.Volume{Shape: box.shape, Affine: box.affine})
	}
	return dir
}

func TestFilesOfASubject(t *testing.T) {
	dir := headersIn(t, "ct.nii", "segmentations/small_bowel.nii", "segmentations/duodenum.nii", "segmentations/colon.nii")
	scan := filepath.Join(dir, "ct.nii")
	mask := func(name string) string { return filepath.Join(dir, "segmentations", name+".nii") }
	bowel, first, last := mask("small_bowel"), mask("duodenum"), mask("colon")
	for _, c := range []struct {
		subject prepare.Subject
		label   string
		want    prepare.Files
	}{
		{prepare.Subject{Dir: dir}, "", prepare.Files{Scan: scan, Mask: bowel, Neighbours: []string{first, last}}},
		{prepare.Subject{CT: scan, Seg: bowel, Start: &volume.World{}}, "", prepare.Files{Scan: scan, Mask: bowel, Neighbours: []string{last}}},
		{prepare.Subject{Dir: dir, Centerline: []volume.World{{}}}, "", prepare.Files{Scan: scan, Mask: bowel}},
		{prepare.Subject{Dir: dir}, "colon", prepare.Files{Scan: scan, Mask: last}},
		{prepare.Subject{CT: scan, SegVolume: &volume.Volume{}}, "", prepare.Files{Scan: scan}},
	} {
		got, err := c.subject.Files(prepare.Options{Label: c.label})
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}
