package ops_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

func TestAMaskStoreIsSavedByItsBricks(t *testing.T) {
	newStore := func() *ops.MaskStore { return must(ops.NewMaskStore([][3]int{{8, 8, 24}}, 1, 2)) }
	encoded := func(words ...uint64) []byte { return must(binary.Append(nil, binary.LittleEndian, words)) }
	draw := func(s *ops.MaskStore, x float64) {
		g := G.NewGraph()
		voxel := filled(i32, []int{1, 1, 3}, func(i int) float64 { return []float64{0, 0, x}[i] })
		drawn := must(ops.DrawSpheres(must(s.State(g, "mask")), graph.Input(g, "cases", vector(i32, 0).value()),
			graph.Input(g, "voxel", voxel.value()), ops.Spheres{RadiusVox: 0.5}))
		program := must(graph.Compile(g, graph.Only(drawn.Node())))
		defer program.Close()
		require.NoError(t, program.RunAll())
		require.Len(t, program.State(), 1)
		assert.Equal(t, "mask", program.State()[0].Name())
	}
	saved, loaded := newStore(), newStore()
	draw(saved, 17)
	draw(saved, 0)
	want := []uint64{2, 0, 0, 2, 0, 1, 0, 0, 0, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 0, 0, 0}
	require.Equal(t, encoded(want...), must(saved.MarshalBinary()))

	draw(loaded, 9)
	require.NoError(t, loaded.UnmarshalBinary(encoded(want...)))
	draw(loaded, 16)
	draw(loaded, 9) // for which the pool has no brick
	want[0], want[2], want[14] = 3, 1, 3
	assert.Equal(t, encoded(want...), must(loaded.MarshalBinary()))

	assert.ErrorContains(t, loaded.UnmarshalBinary(encoded(want[:20]...)), "not that of 1 masks")
	assert.ErrorContains(t, loaded.UnmarshalBinary(encoded(0, 0, 0, 3)), "its pool holds 2")
	assert.ErrorContains(t, loaded.UnmarshalBinary(encoded(0, 0, 0, 1, 3)), "at place 3 of 3")
	assert.Equal(t, encoded(want...), must(loaded.MarshalBinary()), "damaged data must change nothing")
}
