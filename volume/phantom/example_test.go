package phantom_test

import (
	"fmt"
	"log"

	"github.com/clew/clew/volume/phantom"
)

func Example() {
	c, err := phantom.Generate(phantom.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Shape, c.Affine.SpacingMM(), c.Preparation.WallFilter)
	fmt.Println("starts on the centreline:", c.Start == c.Centerline[0].Voxel())
	// Output:
	// [64 64 64] [1.5 1.5 1.5] bright
	// starts on the centreline: true
}
