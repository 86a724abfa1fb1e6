package ops_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops"
)

func check[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

// A small convolutional model learns to give the mean of a volume. One program holds the model, its gradients
// and the optimiser, and writes the weights in place.
func Example_training() {
	const batch, voxels = 8, 4 * 4 * 4
	g, random := G.NewGraph(), rand.New(rand.NewPCG(1, 2))
	normal := func(name string, std float64, shape ...int) (*G.Node, []float32) {
		data := make([]float32, tensor.Shape(shape).TotalSize())
		for i := range data {
			data[i] = float32(std * random.NormFloat64())
		}
		return graph.Input(g, name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))), data
	}
	x, volumes := normal("x", 1, batch, 1, 4, 4, 4)
	target, means := normal("target", 0, batch, 1)
	for i, v := range volumes {
		means[i/voxels] += v / voxels
	}
	filters, _ := normal("filters", 0.2, 4, 1, 3, 3, 3)
	head, _ := normal("head", 0.2, 1, 4*2*2*2)
	weights := []*G.Node{filters, head}

	hidden := check(ops.GELU(check(ops.Conv3D(x, filters, nil, [3]int{2, 2, 2}, [3]int{1, 1, 1}))))
	miss := check(G.Sub(check(ops.Dense(hidden, head, nil)), target))
	loss := check(G.Mean(check(G.Square(miss))))

	gradients := check(graph.Grad(loss, weights...))
	factor, _, err := ops.ClipGradients(gradients, 1)
	if err != nil {
		log.Fatal(err)
	}
	optimiser := &ops.AdamW{Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8}
	steps := check(optimiser.Step(weights, gradients, G.NewConstant(float32(0.01)), factor))

	program := check(graph.Compile(g, graph.Only(loss, steps)))
	defer program.Close()
	for _, runs := range []int{1, 199} {
		if err := program.Run(context.Background(), runs); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("step %v: loss below 0.0001: %v\n", steps.Value(), graph.DataOf(loss.Value()).(float32) < 1e-4)
	}
	// Output:
	// step 1: loss below 0.0001: false
	// step 200: loss below 0.0001: true
}

// One lane draws a move into its mask, and then looks at the plane around the move's middle.
func ExampleDrawSpheres() {
	g := G.NewGraph()
	ints := func(name string, data []int32, shape ...int) *G.Node {
		return graph.Input(g, name, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data)))
	}
	cases := ints("cases", []int32{0}, 1)
	line, _, err := ops.Line(ints("starts", []int32{50, 20, 20}, 1, 3), ints("moves", []int32{0, 2, 5}, 1, 3), 8, 0)
	if err != nil {
		log.Fatal(err)
	}

	store := check(ops.NewMaskStore([][3]int{{100, 100, 100}}, 1, 64))
	mask := check(ops.DrawSpheres(check(store.State(g, "path")), cases, line, ops.Spheres{RadiusVox: 1}))
	drawn := check(mask.Counts()).Voxels
	window := ops.Window{Size: [3]int{1, 5, 9}, Cases: cases, Centres: ints("centres", []int32{50, 21, 23}, 1, 3)}
	patch := check(ops.GatherPatch(window, ops.Channel{Packed: check(ops.PackPatch(mask, window))}))

	program := check(graph.Compile(g, graph.Only(patch, drawn)))
	defer program.Close()
	if err := program.RunAll(); err != nil {
		log.Fatal(err)
	}
	for row := range slices.Chunk(graph.DataOf(patch.Value()).([]float32), 9) {
		fmt.Println(row)
	}
	fmt.Println("voxels drawn:", drawn.Value().(*tensor.Dense).Int32s()[0])
	// Output:
	// [0 0 1 0 0 0 0 0 0]
	// [0 1 1 1 1 0 0 0 0]
	// [0 0 1 1 1 1 1 0 0]
	// [0 0 0 1 1 1 1 1 0]
	// [0 0 0 0 0 1 1 0 0]
	// voxels drawn: 27
}

// A histogram that the caller owns is updated in place. Repeated indices all count, and -1 is ignored.
func ExampleScatterAdd() {
	g := G.NewGraph()
	counts := make([]int32, 4)
	histogram := check(graph.State(g, "histogram", tensor.New(tensor.WithBacking(counts))))
	bins := graph.Input(g, "bins", tensor.New(tensor.WithBacking([]int32{3, 0, 3, -1})))
	weights := graph.Input(g, "weights", tensor.New(tensor.WithBacking([]int32{1, 1, 1, 1})))

	program := check(graph.Compile(g, graph.Only(check(ops.ScatterAdd(histogram, bins, weights)))))
	defer program.Close()
	if err := program.Run(context.Background(), 1000); err != nil {
		log.Fatal(err)
	}
	fmt.Println(counts)
	// Output: [1000 0 0 2000]
}
