package env_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

func TestAnEnvSharesItsChannelsWithNobody(t *testing.T) {
	rules := env.Default()
	e := newWalker(t, rules, tube()).env
	rules.Channels[0] = "mask"
	e.Geometry().Channels[1] = "coarse_wall"
	assert.Equal(t, []string{"image", "wall", "path"}, e.Geometry().Channels)
}

func TestAnEnvCopiesRulesThatAreGivenByAPointer(t *testing.T) {
	rules := env.Default()
	w := newWalker(t, &rules, tube())
	want := w.restart(volume.Voxel{5, 6, 31}).PathVoxels[0]
	rules.TailVox = 20
	assert.Equal(t, want, w.restart(volume.Voxel{5, 6, 31}).PathVoxels[0])

	_, err := env.New([]*volume.Case{tube()}, (*env.DefaultRules)(nil), env.Options{Lanes: 1})
	assert.ErrorContains(t, err, "rules are nil")
}
