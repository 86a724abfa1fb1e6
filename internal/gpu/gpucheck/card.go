//go:build gpu

package main

import (
	"context"
	"errors"
	"runtime"
	"time"

	"gorgonia.org/cu"
)

func (c *check) card(context.Context) {
	bytes := int64(1 << 30) // far more than any cache holds
	if c.rehearse {
		bytes = 1 << 20
	}
	name, err := cu.Device(0).Name()
	if err != nil {
		c.fail("Finding the GPU", err)
		return
	}
	rate, err := copyBandwidth(bytes)
	if err != nil {
		c.fail("Measuring the copy bandwidth", err)
		return
	}
	c.printf("%s. A copy within its memory reads and writes %.4g GB/s in all.\n", name, rate/1e9)
}

// copyBandwidth returns the bytes read and written per second by the fastest of several copies.
func copyBandwidth(bytes int64) (rate float64, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	gpu, err := cu.Device(0).MakeContext(cu.SchedSpin)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, gpu.Destroy()) }()
	from, err := cu.MemAlloc(2 * bytes)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(cu.MemsetD8(from, 1, bytes), cu.Synchronize()); err != nil {
		return 0, err
	}
	for range 20 {
		start := time.Now()
		if err := errors.Join(cu.MemcpyDtoD(from+cu.DevicePtr(bytes), from, bytes), cu.Synchronize()); err != nil {
			return 0, err
		}
		rate = max(rate, 2*float64(bytes)/time.Since(start).Seconds())
	}
	return rate, nil
}
