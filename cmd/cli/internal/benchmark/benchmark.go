// Package benchmark times the work that the peers in bench/ also do, and measures the memory that it takes.
package benchmark

import (
	"context"
	"slices"
	"time"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

const floatBytes = 4

// medianSeconds times rounds of work for at least minTime, after one that warms the caches and commits the
// memory. It times five rounds or more, or only one if minTime is 0.
func medianSeconds(ctx context.Context, minTime time.Duration, round func() error) (float64, error) {
	if err := round(); err != nil {
		return 0, err
	}
	minRounds := 5
	if minTime == 0 {
		minRounds = 1
	}
	var times []time.Duration
	for begun := time.Now(); len(times) < minRounds || time.Since(begun) < minTime; {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := round(); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2].Seconds(), nil
}

// secondsPerRun times a program whose outputs stay on the device. A round is as many runs as take about a
// twentieth of minTime, and ends when the first output has reached the host.
func secondsPerRun(ctx context.Context, minTime time.Duration, device graph.Device, outputs []*G.Node) (float64, error) {
	program, err := graph.Compile(outputs[0].Graph(), graph.On(device), graph.Only(outputs...), graph.Resident())
	if err != nil {
		return 0, err
	}
	defer program.Close()
	runs := 1
	round := func() error {
		if err := program.Run(ctx, runs); err != nil {
			return err
		}
		return device.Fetch(outputs[0].Value())
	}
	once, err := medianSeconds(ctx, 0, round)
	if err != nil || minTime == 0 {
		return once, err
	}
	runs = int(max(minTime.Seconds()/20/max(once, 1e-6), 1))
	seconds, err := medianSeconds(ctx, minTime, round)
	return seconds / float64(runs), err
}
