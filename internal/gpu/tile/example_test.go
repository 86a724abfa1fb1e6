package tile_test

import (
	"fmt"

	"github.com/clew/clew/internal/gpu/tile"
)

// A dense layer of 4,096 inputs and 256 outputs, on a batch of 64.
func Example() {
	shape := tile.Shape{Rows: 64, Cols: 64}
	tiles := shape.Tiles(64, 256)
	fmt.Printf("%s: %d tiles, %+v\n", shape.Entry("matmul_nt", true), tiles, tile.NewSplit(tiles, 4096))
	// Output: matmul_nt_64x64_tf32: 4 tiles, {Parts:32 Depth:128}
}
