package volume

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/testkit/fixture"
)

func TestWhatMRtrixConvertsIsTheSameInTheWorld(t *testing.T) {
	fixture.Program(t, "mrconvert")
	t.Chdir(t.TempDir())
	want := &Volume{Shape: Shape{3, 4, 5}, Affine: Affine{{0, -1.6, 1.8, 7}, {-1.5, 0, 0, -3}, {0, 1.2, 2.4, 11}, {3: 1}}}
	for i := range 2 * want.Shape.Len() {
		want.Data = append(want.Data, float32(i*i%7))
	}
	require.NoError(t, Write("in.nii", want))
	for name, flags := range map[string]string{
		"plain.mif": "", "zipped.mif.gz": "-datatype float32", "apart.mih": "-datatype int16", "fod.mif": "-strides 2,3,4,1 -datatype float32",
		"turned.mif": "-strides -4,1,-3,-2 -datatype float64be", "scaled.mif": "-strides 3,-1,2,4 -datatype uint16be -scaling -2,0.5",
		"mask.mif": "-strides -2,3,1,4 -datatype bit", "back.nii": "",
	} {
		output, err := exec.Command("mrconvert", append([]string{"-quiet", "in.nii", name}, strings.Fields(flags)...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		got, err := Read(name)
		require.NoError(t, err)
		assert.Equal(t, "MRtrix", got.Writer)
		require.Len(t, got.Data, len(want.Data), name)
		for i, value := range want.Data {
			if name == "mask.mif" {
				value = min(value, 1)
			}
			n := want.Shape.Len()
			at := got.Affine.ToVoxel(want.Affine.ToWorld(want.Shape.Voxel(i % n).Point()))
			centre := at.Voxel().Point()
			require.InDeltaSlice(t, centre[:], at[:], 1e-4, name)
			require.Equal(t, value, got.Data[i/n*n+got.Shape.Index(at.Voxel())], name)
		}
	}
}

func TestABadMRtrixImageIsRefusedWithItsCause(t *testing.T) {
	const header = "mrtrix image\ndim: 2,2,2\nvox: 1,1,1\nlayout: +0,+1,+2\ndatatype: UInt8\nfile: . 120\nEND\n"
	read := func(old, with string) (*Volume, error) {
		file, text := filepath.Join(t.TempDir(), "a.mif"), strings.Replace(header, old, with, 1)
		require.NoError(t, os.WriteFile(file, append([]byte(text), make([]byte, 128-len(text))...), 0o666))
		return Read(file)
	}
	v, err := read("", "")
	require.NoError(t, err)
	assert.Equal(t, World{-0.5, -0.5, -0.5}, v.Affine.ToWorld(Point{}))
	assert.Len(t, v.Warnings, 1)
	for want, change := range map[string][2]string{
		"cut short": {"2,2,2", "2,2,3"}, "no size": {"2,2,2", "2,0,2"}, "both need the same": {"2,2,2", "2,2"}, "one place": {"+1", "-0"},
		"real numbers": {"UInt8", "CFloat32"}, `no "vox"`: {"vox", "box"}, "start at byte -1": {"120", "-1"}, "singular": {"1,1,1", "1,0,1"},
		"is no number": {"1,1,1", "1,a,1"}, "several files": {"END", "file: b"},
	} {
		_, err := read(change[0], change[1])
		assert.ErrorContains(t, err, want)
	}
}
