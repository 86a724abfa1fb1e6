package agent

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/files/safetensors"
	"github.com/clew/clew/volume"
)

func newPolicy(t *testing.T, name string) *Policy {
	geometry := env.Geometry{Channels: []string{"image", "wall", "path"}, MaxStepVox: 2.5, PathRadiusVox: 2, PatchVox: [3]int{8, 9, 10}, SlidePatch: true, LineSamples: 7, MaskBricks: 99}
	n, err := NewNetwork(name, geometry, 3)
	require.NoError(t, err)
	return &Policy{
		Network: n, Geometry: geometry, Scaling: env.Scaling{Mean: []float32{0.1, -2, 3}, Std: []float32{1.0 / 3, 5, 6}},
		Preparation: volume.Preparation{SpacingMM: 2, Window: [2]float64{-150, 250}, WallFilter: "dark", WallRange: [2]float64{0, 0.1}},
	}
}

func TestAPolicyReadsBackFromItsFileOrFolder(t *testing.T) {
	for _, name := range Networks() {
		want, dir := newPolicy(t, name), t.TempDir()
		require.NoError(t, want.Write(filepath.Join(dir, PolicyFile)))
		for _, path := range []string{dir, filepath.Join(dir, PolicyFile)} {
			got, err := ReadPolicy(path)
			require.NoError(t, err)
			assert.Equal(t, name, got.Network.Name())
			assert.Equal(t, want.sections(), got.sections())
			assert.Equal(t, want.Network.Weights(), got.Network.Weights())
		}
	}
}

func TestABadPolicyFileIsNamedWithItsFault(t *testing.T) {
	path := filepath.Join(t.TempDir(), PolicyFile)
	_, err := ReadPolicy(filepath.Dir(path))
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, path)

	require.NoError(t, newPolicy(t, "small").Write(path))
	good, err := os.ReadFile(path)
	require.NoError(t, err)
	refused := func(data []byte, message string) {
		t.Helper()
		require.NoError(t, os.WriteFile(path, data, 0o666))
		p, err := ReadPolicy(path)
		assert.Nil(t, p)
		assert.ErrorContains(t, err, "policy "+path+": ")
		assert.ErrorContains(t, err, message)
	}
	for _, data := range [][]byte{nil, good[:20], good[:len(good)-1], []byte("steps = 1000000\n")} {
		refused(data, "")
	}

	type file struct {
		tensors  []safetensors.Tensor
		metadata map[string]string
	}
	for message, damage := range map[string]func(f *file){
		"not a Clew policy":                             func(f *file) { f.metadata = map[string]string{"format": "pt"} },
		"format version 3, and this Clew reads up to 2": func(f *file) { f.metadata["format_version"] = "3" },
		`no network "resnet"`:                           func(f *file) { f.metadata["network"] = "resnet" },
		`"geometry" is missing`:                         func(f *file) { delete(f.metadata, "geometry") },
		"max_step_vox is 0":                             func(f *file) { f.metadata["geometry"] = strings.Replace(f.metadata["geometry"], "2.5", "0", 1) },
		"3 numbers each":                                func(f *file) { f.metadata["scaling"] = `{"mean":[0,0],"std":[1,1,1]}` },
		"std not negative":                              func(f *file) { f.metadata["scaling"] = `{"mean":[0,0,0],"std":[1,-1,1]}` },
		"is missing":                                    func(f *file) { f.tensors = f.tensors[1:] },
		"has shape":                                     func(f *file) { f.tensors[0].Shape = append(f.tensors[0].Shape, 1) },
		"holds NaN":                                     func(f *file) { f.tensors[0].Data[0] = float32(math.NaN()) },
		`actor.9.bias is no part of the network "small"`: func(f *file) {
			f.tensors = append(f.tensors, safetensors.Tensor{Name: "actor.9.bias", Shape: []int{1}, Data: []float32{1}})
		},
	} {
		var f file
		f.tensors, f.metadata, err = safetensors.Read(bytes.Clone(good))
		require.NoError(t, err)
		damage(&f)
		var data bytes.Buffer
		require.NoError(t, safetensors.Write(&data, f.tensors, f.metadata))
		refused(data.Bytes(), message)
	}
}

func TestAnUnusablePolicyIsNotWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), PolicyFile)
	for message, damage := range map[string]func(p *Policy){
		"no network":                           func(p *Policy) { p.Network = nil },
		"but the network takes [8 9 10]":       func(p *Policy) { p.Geometry.PatchVox[0]++ },
		"actor.0.weight holds NaN or infinity": func(p *Policy) { p.Network.parameters[0].data[5] = float32(math.Inf(1)) },
		"must be finite":                       func(p *Policy) { p.Scaling.Mean[1] = float32(math.NaN()) },
	} {
		p := newPolicy(t, "small")
		damage(p)
		assert.ErrorContains(t, p.Write(path), message)
		assert.NoFileExists(t, path)
	}
}

func TestMismatches(t *testing.T) {
	policy := newPolicy(t, "small")
	voxels := func(x, y, z float64) volume.Affine {
		return volume.Affine{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}, {0, 0, 0, 1}}
	}
	for _, c := range []struct {
		affine      volume.Affine
		preparation volume.Preparation
		want        []string
	}{
		{voxels(-2, -2, 2), policy.Preparation, nil},
		{voxels(2.05, 2.05, 2.05), volume.Preparation{}, nil},
		{voxels(1, 1, 1), volume.Preparation{}, []string{"case a has a spacing of 1 mm, and the policy is for 2 mm: prepare it with --spacing 2"}},
		{voxels(1, 2, 3), volume.Preparation{}, []string{"case a has voxels of 1 × 2 × 3 mm, and the policy takes them as cubes"}},
		{voxels(2, 2, 2), volume.Preparation{WallFilter: "edge", Window: [2]float64{0, 600}}, []string{
			`case a has the wall map "edge", and the policy is for "dark": prepare it with --wall dark`,
			"case a has the intensity window 0 to 600, and the policy is for -150 to 250: prepare it with --like and one of the policy's cases",
		}},
	} {
		assert.Equal(t, c.want, policy.Mismatches(&volume.Case{Name: "a", Affine: c.affine, Preparation: c.preparation}))
	}
}
