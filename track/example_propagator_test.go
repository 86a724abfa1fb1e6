package track_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// alongX is a Getter whose streamlines run straight across the image.
type alongX struct{}

func (alongX) Grid() (volume.Shape, volume.Affine) { return volume.Shape{4, 4, 4}, volume.Identity() }

func (alongX) Begin(seeds track.Seeds) (track.Beginnings, error) {
	g, n := seeds.Points.Graph(), seeds.Points.Shape()[0]
	directions, counts := make([]float32, 3*n), make([]int32, n)
	for i := range n {
		directions[3*i+2], counts[i] = 1, 1 // (z, y, x)
	}
	return track.Beginnings{
		Directions: graph.Input(g, "directions", tensor.New(tensor.WithShape(n, 1, 3), tensor.WithBacking(directions))),
		Counts:     graph.Input(g, "counts", tensor.New(tensor.WithShape(n), tensor.WithBacking(counts))),
	}, nil
}

func (alongX) Advance(l track.Lanes) (track.Advance, error) {
	points, err := ops.Map(graph.Add, l.Points, l.Headings)
	going, err2 := ops.Map(graph.Mul, l.Steps, G.NewConstant(int32(track.Going)))
	return track.Advance{Points: points, Headings: l.Headings, Stop: going}, errors.Join(err, err2)
}

func ExamplePropagator() {
	p, err := track.NewPropagator(alongX{}, track.PropagatorOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer p.Close()
	for s, err := range p.Streamlines(context.Background(), track.SeedsAt(volume.World{9, 9, 9}, volume.World{1, 2, 3})) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("seed", s.Seed, s.Points, s.Stops)
	}
	fmt.Println(p.Totals().Outside, "outside")
	// Output:
	// seed 1 [[0 2 3] [1 2 3] [2 2 3] [3 2 3]] [left_image left_image]
	// 1 outside
}
