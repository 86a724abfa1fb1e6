package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

// replaysPerCheck is how many runs are queued between two looks at the context, unless each has a step on the host.
const replaysPerCheck = 1024

func (e *executable) Run(ctx context.Context, times int) error {
	d := e.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return plan.ErrClosed
	}
	if err := e.prepare(); err != nil {
		return err
	}
	err := e.replay(ctx, times)
	if e.plan.Resident {
		return err
	}
	// Also after an error: until state is fetched, the device ignores what the host writes to it.
	return cmp.Or(err, d.fetch(e.written))
}

func (e *executable) replay(ctx context.Context, times int) error {
	together := choose(e.visitsHost, 1, replaysPerCheck)
	for ; times > 0; times -= together {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, m := range e.written {
			m.ahead = true
		}
		for _, s := range e.stages {
			if err := s.run(e.device, min(times, together)); err != nil {
				for _, m := range e.written {
					m.ahead = !m.inArena // a run that stopped part-way has no results
				}
				return err
			}
		}
	}
	return nil
}

// prepare brings the inputs to the device, and captures the launches if their addresses are new.
func (e *executable) prepare() error {
	d := e.device
	for _, in := range e.ordered {
		if err := d.fetchResultIn(in.host); err != nil {
			return err
		}
		stays := in.mirror != nil && spanOf(in.mirror.Host) == spanOf(in.host)
		// State that no run has written yet has no shadow to show a change, and is simply uploaded again.
		if e.plan.Strict && in.mirror != nil && (!stays || in.mirror.shadow != nil && in.mirror.changed()) {
			return fmt.Errorf("the host has changed the input %q, and Strict forbids its upload: compute it in the graph, or drop Strict", in.node.Name())
		}
		if stays {
			if err := d.refresh(in.mirror); err != nil {
				return err
			}
			continue
		}
		if in.mirror != nil {
			// The tensor that G.Let has replaced keeps its state, as on the CPU.
			if err := d.fetch([]*mirror{in.mirror}); err != nil {
				return err
			}
			if d.move(in.mirror, in.host) {
				if err := d.refresh(in.mirror); err != nil {
					return err
				}
				continue
			}
		}
		if err := e.forget(in); err != nil {
			return err
		}
		// State is about to be ahead, and a shadow of it would only double its memory on the host.
		known := d.mirrors[spanOf(in.host)] != nil
		m, err := d.acquire(in.host, fmt.Sprintf("the input %q", in.node.Name()), !in.written)
		if err != nil {
			return err
		}
		if in.mirror = m; in.written {
			e.written = append(e.written, m)
		}
		if known {
			if err := d.refresh(m); err != nil {
				return err
			}
		}
	}
	if e.captured {
		return nil
	}
	return e.capture()
}

// capture binds the launches, and records those between the steps on the host as one graph each.
func (e *executable) capture() (err error) {
	if e.bound, err = e.launches(e.addressOf); err != nil {
		return err
	}
	if len(e.extra.tables) > 0 {
		if err := e.device.driver.Upload(cudadriver.Transfer{Host: memory.As[byte](e.extra.tables), Address: e.extra.tablesAt}); err != nil {
			return err
		}
	}
	all := e.plan.Launches
	for first, end := 0, 1; first < len(all); first, end = end, end+1 {
		for end < len(all) && !plan.OnHost(all[first].Kernel) && !plan.OnHost(all[end].Kernel) {
			end++
		}
		s, err := e.newStage(first, end)
		if err != nil {
			return errors.Join(err, e.forget(nil))
		}
		e.stages = append(e.stages, s)
	}
	e.captured = true
	return nil
}

// forget lets go of an input's mirror, if in is not nil, and of the capture.
func (e *executable) forget(in *boundInput) (err error) {
	for _, s := range slices.AppendSeq(e.stages, maps.Values(e.singles)) {
		err = errors.Join(err, s.release(e.device))
	}
	e.captured, e.stages = false, nil
	clear(e.singles)
	if in != nil && in.mirror != nil {
		if in.written {
			// Only one entry: while two states swap their memory, both have this mirror.
			i := slices.Index(e.written, in.mirror)
			e.written = slices.Delete(e.written, i, i+1)
		}
		in.mirror, err = nil, errors.Join(err, e.device.release(in.mirror))
	}
	return err
}
