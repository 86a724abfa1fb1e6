package volume

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/internal/testkit/seeded"
)

func TestEndsConnectAsAPlainFloodSays(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		c := &Case{Shape: Shape{3, 5, 7}, End: Voxel{2, 4, 6}}
		for _, roll := range rapid.SliceOfN(rapid.IntRange(0, 9), c.Shape.Len(), c.Shape.Len()).Draw(t, "rolls") {
			c.Seg = append(c.Seg, roll%3 == 2)
		}
		c.Start = c.Shape.Voxel(rapid.IntRange(0, c.Shape.Len()-2).Draw(t, "start"))
		c.Seg[c.Shape.Index(c.Start)], c.Seg[c.Shape.Index(c.End)] = true, true

		reached := map[Voxel]bool{}
		var visit func(v Voxel)
		visit = func(v Voxel) {
			if c.Shape.Contains(v) && c.Seg[c.Shape.Index(v)] && !reached[v] {
				reached[v] = true
				for k := range 27 {
					visit(Voxel{v[0] + k/9 - 1, v[1] + k/3%3 - 1, v[2] + k%3 - 1})
				}
			}
		}
		visit(c.Start)
		require.Equal(t, reached[c.End], c.endsConnect())
	})
}
