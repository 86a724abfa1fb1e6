// Package benchmark times the work that the peers in bench/ also do.
package benchmark

import (
	"context"
	"slices"
	"time"
)

const (
	// A measurement is the median of at least minRounds rounds that take at least minTime together.
	minRounds = 5
	minTime   = 2 * time.Second
)

// medianSeconds times rounds of work, after one that warms the caches and commits the memory.
func medianSeconds(ctx context.Context, round func() error) (float64, error) {
	if err := round(); err != nil {
		return 0, err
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
