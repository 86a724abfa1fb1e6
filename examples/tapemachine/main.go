// Tapemachine uses sphere drawing and patch gathering inside a stock Gorgonia model, with no Clew compiler.
//
// Each of three lanes draws a sphere, and a linear model learns from the lane's patch how far along x it lies.
package main

import (
	"fmt"
	"log"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

const lanes, height, width = 3, 5, 9

func main() {
	patches, offsets, err := fit(100)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the first lane's patch:")
	for row := range slices.Chunk(patches[:height*width], width) {
		fmt.Println(row)
	}
	fmt.Printf("learnt offsets: %.2f\n", offsets)
}

// spherePatches returns the plane around voxel (16, 16, 16) of each lane's mask, as (N, 1, 1, H, W).
func spherePatches(g *G.ExprGraph) (*G.Node, error) {
	ints := func(name string, data []int32, shape ...int) *G.Node {
		return graph.Input(g, name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data)))
	}
	cases := ints("cases", make([]int32, lanes), lanes)
	spheres := ints("spheres", []int32{16, 16, 14, 16, 16, 17, 16, 16, 18}, lanes, 1, 3)
	centres := ints("centres", slices.Repeat([]int32{16}, lanes*3), lanes, 3)

	store, err := ops.NewMaskStore([][3]int{{32, 32, 32}}, lanes, 8)
	if err != nil {
		return nil, err
	}
	mask, err := store.State(g, "mask")
	if err != nil {
		return nil, err
	}
	if mask, err = ops.DrawSpheres(mask, cases, spheres, ops.Spheres{RadiusVox: 2}); err != nil {
		return nil, err
	}
	window := ops.Window{Size: [3]int{1, height, width}, Cases: cases, Centres: centres}
	return ops.GatherPatch(window, ops.Channel{Packed: G.Must(ops.PackPatch(mask, window))})
}

// fit returns the patches, and the offsets that the model reads from them after training.
func fit(steps int) (patches, offsets []float32, _ error) {
	g := G.NewGraph()
	patch, err := spherePatches(g)
	if err != nil {
		return nil, nil, err
	}

	// From here on it is all Gorgonia's own.
	target := G.NodeFromAny(g, tensor.New(tensor.WithBacking([]float32{-2, 1, 2})), G.WithName("target"))
	weights := G.NewVector(g, tensor.Float32, G.WithShape(height*width), G.WithName("weights"), G.WithInit(G.Zeroes()))
	guess := G.Must(G.Mul(G.Must(G.Reshape(patch, tensor.Shape{lanes, height * width})), weights))
	cost := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(guess, target))))))
	if _, err := graph.Grad(cost, weights); err != nil {
		return nil, nil, err
	}

	// A TapeMachine may overwrite a node's value once it has been used, and Read takes a copy first.
	var patchValue, guessValue G.Value
	G.Read(patch, &patchValue)
	G.Read(guess, &guessValue)

	machine := G.NewTapeMachine(g, G.BindDualValues(weights))
	defer machine.Close()
	solver := G.NewVanillaSolver(G.WithLearnRate(0.05))
	for range steps {
		machine.Reset()
		if err := machine.RunAll(); err != nil {
			return nil, nil, err
		}
		if err := solver.Step([]G.ValueGrad{weights}); err != nil {
			return nil, nil, err
		}
	}
	return graph.DataOf(patchValue).([]float32), graph.DataOf(guessValue).([]float32), nil
}
