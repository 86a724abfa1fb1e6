// Package benchmark times the work that the peers in bench/ also do.
package benchmark

import (
	"context"
	"slices"
	"time"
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
