package picture

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func TestEachKindOfRepairIsMarkedOnTheMasksShadow(t *testing.T) {
	c, err := phantom.Generate(phantom.Options{Size: 32})
	require.NoError(t, err)
	plain, err := drawContactSheet(c, "")
	require.NoError(t, err)
	panel := contactView(0, 1, 0).panel
	for _, kind := range volume.RepairKinds {
		c.Repairs = []volume.Repair{{Kind: kind, Position: c.Affine.ToWorld(volume.Point{15.5, 15.5, 15.5})}}
		marked, err := drawContactSheet(c, "")
		require.NoError(t, err)
		var changed image.Rectangle
		for y := panel.Min.Y; y < panel.Max.Y; y++ {
			for x := panel.Min.X; x < panel.Max.X; x++ {
				r0, _, b0, _ := plain.At(x, y).RGBA()
				r1, _, b1, _ := marked.At(x, y).RGBA()
				if max(r0, r1)-min(r0, r1)+max(b0, b1)-min(b0, b1) > 80<<8 {
					changed = changed.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		assert.True(t, panel.Min.Add(panel.Max).Div(2).In(changed), "%s: %v", kind, changed)
		assert.Less(t, changed.Dx(), 20, kind)
	}
}
