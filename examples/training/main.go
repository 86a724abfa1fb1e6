// Training trains a policy on phantoms, and tracks a phantom that it has not seen.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/clew/clew/track"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func main() {
	config := train.DefaultConfig()
	flag.IntVar(&config.Steps, "steps", 200_000, "environment steps to train for")
	flag.Parse()
	if _, _, err := run(context.Background(), os.Stdout, config, 12); err != nil {
		log.Fatal(err)
	}
}

// run returns the metrics of the last iteration, and a path from each end of the unseen phantom.
func run(ctx context.Context, w io.Writer, config train.Config, phantoms int) (last train.Metrics, _ []track.Path, _ error) {
	var cases []*volume.Case
	for c, err := range phantom.Set(ctx, phantom.Options{Size: 40}, phantoms+1) {
		if err != nil {
			return last, nil, err
		}
		cases = append(cases, c)
	}
	seen, unseen := cases[:phantoms], cases[phantoms]

	// A nil device is the CPU. To get a run folder as well, call train.Run in place of this loop.
	trainer, err := train.New(seen, config, train.Options{})
	if err != nil {
		return last, nil, err
	}
	defer trainer.Close()
	for i := 0; last.Steps < config.Steps; i++ {
		if last, err = trainer.Iterate(ctx); err != nil {
			return last, nil, err
		}
		if i%20 == 0 || last.Steps >= config.Steps {
			fmt.Fprintf(w, "step %7d: reward %6.2f a step, %d of %d episodes reached the goal\n",
				last.Steps, last.Reward, last.Goals, last.Episodes)
		}
	}

	policy, err := trainer.Policy()
	if err != nil {
		return last, nil, err
	}
	paths, err := track.Tracker{Policy: policy}.Evaluate(ctx, unseen)
	for _, p := range paths {
		fmt.Fprintf(w, "%s: tracked %.0f%% of the centreline, stopped by %v\n", unseen.Name, *p.Metrics.TrackedFraction*100, p.Stop)
	}
	return last, paths, err
}
