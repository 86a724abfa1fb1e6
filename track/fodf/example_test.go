package fodf_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/volume"
)

// Every voxel holds one fibre along x. Real coefficients and stopping maps come from volume.Read.
func Example() {
	shape := volume.Shape{5, 5, 10}
	stop := &volume.Volume{Shape: shape, Affine: volume.Identity(), Data: slices.Repeat([]float32{1}, shape.Len())}
	sh := &volume.Volume{Shape: shape, Affine: volume.Identity()}
	for _, c := range fodf.Tournier07.At(8, [3]float64{1, 0, 0}) {
		sh.Data = append(sh.Data, slices.Repeat([]float32{float32(c)}, shape.Len())...)
	}

	field, err := fodf.NewField(sh, stop, fodf.Tournier07, fodf.WorldFrame)
	if err != nil {
		log.Fatal(err)
	}
	getter, err := fodf.NewGetter(field, fodf.Options{Threshold: 0.5, StepMM: 1})
	if err != nil {
		log.Fatal(err)
	}
	propagator, err := track.NewPropagator(getter, track.PropagatorOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer propagator.Close()

	for s, err := range propagator.Streamlines(context.Background(), track.SeedsAt(volume.World{4, 2, 2})) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(s.Points), "points:", s.Stops)
	}
	// Output: 10 points: [left_image left_image]
}
