package volume_test

import (
	"fmt"
	"log"

	"github.com/clew/clew/volume"
)

func Example() {
	c, err := volume.ReadCase("testdata/foreign.npz")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("shape (z,y,x):", c.Shape)
	fmt.Println("end in RAS mm:", c.Affine.ToWorld(c.End.Point()))
	fmt.Println("length in mm:", c.GeodesicStart[c.Shape.Index(c.End)])
	// Output:
	// shape (z,y,x): [3 4 5]
	// end in RAS mm: [4 2 1]
	// length in mm: 4
}
