package tile_test

import (
	"fmt"

	"github.com/clew/clew/internal/gpu/tile"
)

// A dense layer of 4,096 inputs and 256 outputs, on a batch of 64.
func Example() {
	shape := tile.ShapeFor(64, 256, 4096)
	fmt.Printf("%+v\n", tile.NewSplit(shape, shape.Tiles(64, 256), 4096))
	// Output: {Shape:{Rows:16 Cols:16} Tiles:64 Parts:4 SharerBits:3 Stretch:128}
}
