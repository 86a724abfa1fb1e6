//go:build !noasm && !windows

package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

// pagesStart is the point that the pages give as --start. The scan is moved so that its tube begins there.
var pagesStart = volume.World{-41.3, 186.7, 344.7}

// writeInputs makes the files that doc.go lists, and returns their folder.
func writeInputs(t *testing.T) string {
	dir := t.TempDir()
	at := func(name string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		return path
	}
	write := func(v *volume.Volume, names ...string) {
		for _, name := range names {
			require.NoError(t, volume.Write(at(name), v))
		}
	}
	writePoints := func(name string, points ...volume.World) {
		var text []byte
		for _, p := range points {
			text = fmt.Appendf(text, "%g,%g,%g\n", p[0], p[1], p[2])
		}
		require.NoError(t, os.WriteFile(at(name), text, 0o666))
	}

	var c *volume.Case
	names := []string{"cases/phantom-000", "cases/phantom-001", "cases/phantom-002", "cases/phantom-003", "unseen/phantom-000", "case"}
	for i, name := range names {
		var err error
		c, err = phantom.Generate(phantom.Options{Size: 32, Seed: uint64(i)})
		require.NoError(t, err)
		for axis, mm := range c.Affine.ToWorld(c.Start.Point()) {
			c.Affine[axis][3] += pagesStart[axis] - mm
		}
		require.NoError(t, volume.WriteCase(at(name+".npz"), c))
	}

	scan := &volume.Volume{Shape: c.Shape, Affine: c.Affine, Data: make([]float32, c.Shape.Len())}
	mask := &volume.Volume{Shape: c.Shape, Affine: c.Affine, Data: make([]float32, c.Shape.Len())}
	for i, inside := range c.Seg {
		scan.Data[i] = 400*c.Image[i] - 150
		if inside {
			mask.Data[i] = 1
		}
	}
	write(scan, "ct.nii.gz", "subjects/s01/ct.nii.gz", "subjects/s02/ct.nii.gz")
	write(mask, "aorta.nii.gz", "subjects/s01/segmentations/small_bowel.nii.gz", "subjects/s02/segmentations/small_bowel.nii.gz")
	writePoints("seeds.csv", c.Affine.ToWorld(c.Peaks[0].Point()), c.Affine.ToWorld(c.Peaks[1].Point()))

	field := bundles.Standard(fodf.Tournier07.At)
	field.Order = 4
	sh, stop := field.Volumes()
	write(sh, "fodf.nii.gz")
	write(stop, "fa.nii.gz")
	write(bundles.Core(stop), "mask.nii.gz")
	writePoints("seeds.txt", bundles.Seeds(bundles.Core(stop), 1)[:20]...)
	return dir
}
