package report_test

import (
	"context"
	"log"
	"os"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/report"
	"github.com/clew/clew/volume/phantom"
)

// An evaluation tracks each case from both ends by each of its methods.
func Example() {
	c, err := phantom.Generate(phantom.Options{Size: 48, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	e := report.New(track.Tracker{Method: track.ByGeodesic}, track.Tracker{Method: track.ByRandom})
	if err := e.Add(context.Background(), c); err != nil {
		log.Fatal(err)
	}
	e.PrintTotals(os.Stdout)
	// Output:
	// geodesic: Tracked 2 of 2 episodes without an error (100%)
	// random: Tracked 0 of 2 episodes without an error (0%)
}
