package benchmark

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/train"
)

// Usage is the most memory that a process was seen to hold during a stretch of time.
type Usage struct {
	HeapBytes     int // Go's heap in use, uncollected garbage included
	ResidentBytes int // 0 if the system does not tell
}

// Heap trains the default recipe on phantoms for at least minTime, and returns the usage in each tenth of the run.
func Heap(ctx context.Context, minTime time.Duration, device graph.Device) ([]Usage, error) {
	config := train.DefaultConfig()
	config.Steps = 1 << 30 // so that the learning rate does not run out
	trainer, err := trainerOnPhantoms(ctx, trainingCases, config, device)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	return watchUsage(minTime, func() error {
		_, err := trainer.Iterate(ctx)
		return err
	})
}

// watchUsage repeats work, at least once in each tenth of minTime, and samples up to ten times in each.
func watchUsage(minTime time.Duration, work func() error) ([]Usage, error) {
	const tenths, samplesPerTenth = 10, 10
	usage := make([]Usage, tenths)
	if err := work(); err != nil {
		return nil, err
	}
	// The garbage of setting up would raise the first tenth, and hide a leak of its own size.
	debug.FreeOSMemory()

	var stats runtime.MemStats
	begun := time.Now()
	for i := range usage {
		u, end := &usage[i], minTime*time.Duration(i+1)/tenths
		for over := false; !over; over = time.Since(begun) >= end {
			sampleAt := min(time.Since(begun)+minTime/(tenths*samplesPerTenth), end)
			for due := false; !due; due = time.Since(begun) >= sampleAt {
				if err := work(); err != nil {
					return nil, err
				}
			}
			runtime.ReadMemStats(&stats)
			u.HeapBytes, u.ResidentBytes = max(u.HeapBytes, int(stats.HeapInuse)), max(u.ResidentBytes, residentBytes(residentNow))
		}
	}
	return usage, nil
}
