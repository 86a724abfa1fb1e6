//go:build gpu

package cuda

import (
	"errors"
	"fmt"

	"gorgonia.org/cu"

	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/gpu/cudadriver/kernel"
)

// A module stays loaded until the device closes: programs of one shape have the same PTX, and come and go.
type module struct {
	loaded    cu.Module
	functions map[string]cu.Function
	allowed   map[string]int // the bytes of dynamic shared memory that each has asked for
}

func (d *driver) function(l cudadriver.Launch) (f cu.Function, err error) {
	m := d.modules[l.PTX]
	if m == nil {
		m = &module{functions: map[string]cu.Function{}, allowed: map[string]int{}}
		if m.loaded, err = cu.LoadData(l.PTX); err != nil {
			return f, fmt.Errorf("load its PTX: %w", err)
		}
		d.modules[l.PTX] = m
	}
	f, ok := m.functions[l.Entry]
	if !ok {
		if f, err = m.loaded.Function(l.Entry); err != nil {
			return f, err
		}
		m.functions[l.Entry] = f
	}
	if l.SharedBytes > m.allowed[l.Entry] {
		if err := kernel.AllowShared(f, l.SharedBytes); err != nil {
			return f, fmt.Errorf("give it %d bytes of shared memory: %w", l.SharedBytes, err)
		}
		m.allowed[l.Entry] = l.SharedBytes
	}
	return f, nil
}

func (d *driver) Capture(launches []cudadriver.Launch) (handle int, err error) {
	err = d.rearrange(func() error {
		// Loading is not allowed during a capture.
		functions := make([]cu.Function, len(launches))
		for i, l := range launches {
			var err error
			if functions[i], err = d.function(l); err != nil {
				return fmt.Errorf("kernel %s: %w", l.Entry, err)
			}
		}

		if err := beginCapture(d.stream); err != nil {
			return err
		}
		var launchErr error
		for i := 0; i < len(launches) && launchErr == nil; i++ {
			launchErr = d.launch(functions[i], launches[i])
		}
		captured, err := endCapture(d.stream)
		if launchErr != nil && err == nil {
			err = captured.destroy()
		}
		if err := errors.Join(launchErr, err); err != nil {
			return err
		}
		d.handles++
		handle, d.graphs[d.handles] = d.handles, captured
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("%s: capture: %w", d.name, err)
	}
	return handle, nil
}

func (d *driver) launch(f cu.Function, l cudadriver.Launch) error {
	g, b := l.Grid, l.Block
	err := kernel.Launch(f, atLeastOne(g), atLeastOne(b), l.SharedBytes, d.stream, l.Params...)
	if err != nil {
		return fmt.Errorf("kernel %s on a grid of %v blocks of %v threads: %w", l.Entry, g, b, err)
	}
	return nil
}

func atLeastOne(e [3]int) [3]int { return [3]int{max(e[0], 1), max(e[1], 1), max(e[2], 1)} }

func (d *driver) Replay(handle, times int) error {
	d.handle, d.times = handle, times
	return d.do(d.doRun)
}

func (d *driver) replayNow() error {
	if err := d.graphs[d.handle].launch(d.stream, d.times); err != nil {
		return fmt.Errorf("%s: run a program: %w", d.name, err)
	}
	return nil
}

func (d *driver) Release(handle int) error { return d.do(func() error { return d.releaseNow(handle) }) }

// releaseNow need not wait: the driver keeps a graph until its launches are done.
func (d *driver) releaseNow(handle int) error {
	captured := d.graphs[handle]
	delete(d.graphs, handle)
	return captured.destroy()
}
