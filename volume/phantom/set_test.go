package phantom

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
)

func TestSetsExtendAndDoNotOverlap(t *testing.T) {
	set := func(seed uint64, count int) (cases []*volume.Case) {
		for c, err := range Set(t.Context(), Options{Size: 32, Seed: seed}, count) {
			require.NoError(t, err)
			cases = append(cases, c)
		}
		require.Len(t, cases, count)
		return cases
	}
	two := set(0, 2)
	assert.Equal(t, "phantom-001", two[1].Name)
	assert.Equal(t, volume.Shape{32, 32, 32}, two[1].Shape)
	assert.Equal(t, two[0].Centerline, set(0, 1)[0].Centerline)
	assert.NotEqual(t, two[0].Centerline, two[1].Centerline)
	assert.NotEqual(t, two[1].Centerline, set(1, 1)[0].Centerline)
}

func TestASetStopsAtItsFirstError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range Set(ctx, Options{Size: 32}, 5) {
		errs = append(errs, err)
		cancel()
	}
	assert.Equal(t, []error{nil, context.Canceled}, errs)
}
