// Command learn trains the network of package axis from nothing, and writes its weights. "make policy" runs it.
// Built with the tag gpu, it uses the first GPU.
package main

import (
	"context"
	"flag"
	"io"
	"log"
	"math/rand/v2"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/graph/cuda"
	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/safetensors"
	"github.com/clew/clew/track/internal/axis"
)

type recipe struct {
	scans, steps, batch, side int
	rate                      float64
}

func main() {
	var r recipe
	flag.IntVar(&r.scans, "scans", 500, "simulate this many cases")
	flag.IntVar(&r.steps, "steps", 18000, "take this many steps")
	flag.IntVar(&r.batch, "batch", 2, "with this many crops in each")
	flag.IntVar(&r.side, "side", 40, "of this many voxels a side")
	flag.Float64Var(&r.rate, "rate", 1.5e-3, "the greatest learning rate")
	threads := flag.Int("threads", 0, "train on this many of the CPU's threads, or on all")
	out := flag.String("out", "weights.safetensors", "write the weights to this `file`, as it goes")
	flag.Parse()

	device := graph.NewCPU(*threads)
	var err error
	if cuda.Count() > 0 {
		device, err = cuda.New(cuda.Options{})
	}
	if err == nil {
		err = r.run(context.Background(), device, *out)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (r recipe) run(ctx context.Context, device graph.Device, out string) error {
	examples, err := makeExamples(ctx, r.scans)
	if err != nil {
		return err
	}
	log.Printf("%d of %d cases could be prepared", len(examples), r.scans)
	network := &axis.Network{Random: rand.New(rand.NewPCG(0, 0))}
	return r.train(ctx, device, network, examples, func(step int, loss float64) error {
		log.Printf("step %d: loss %.4f", step, loss)
		return atomicfile.Write(out, func(w io.Writer) error { return safetensors.Write(w, network.Weights, nil) })
	})
}
