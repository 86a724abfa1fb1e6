package graph

import (
	"fmt"

	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

func (e *cudaExecutable) launchCounts() []int { return e.counts }

func (e *cudaExecutable) hostCosts() (costs []Cost) {
	for _, l := range e.plan.launches {
		if !onHost(l.kernel) {
			continue
		}
		bytes := l.out[0].bytes()
		for left := bytes; left > 0; left -= cudadriver.DownloadWindow {
			part := min(left, cudadriver.DownloadWindow)
			costs = append(costs, l.hostCost(costTransfer, part, "the value is downloaded"), l.hostCost(costWait, part, "the GPU stands idle for the value"))
		}
		costs = append(costs, l.hostCost(costTransfer, bytes, "the value is uploaded again, since it left"))
	}
	if e.plan.resident {
		return costs
	}
	return append(costs, e.fetchCosts()...)
}

// fetchCosts lists what the fetch at the end of a call moves, by the function that cuts up the real one.
func (e *cudaExecutable) fetchCosts() (costs []Cost) {
	const mend = "; compile with Resident, and call Device.Fetch when the host needs it"
	var moved []Cost
	seen := map[any]bool{}
	add := func(key any, c Cost) {
		if !seen[key] {
			seen[key], moved = true, append(moved, c)
		}
	}
	for _, o := range e.plan.outputs {
		if a := o.value.array; a.inArena() {
			add(a, Cost{costTransfer, originOf(o.node), a.bytes(), "its value is downloaded after the run" + mend})
		}
	}
	for _, a := range e.plan.inputs {
		if a.writer != nil {
			add(a.input, Cost{costTransfer, originOf(a.writer.node), a.bytes(), fmt.Sprintf("the state %q is downloaded after the run%s", a.input.Name(), mend)})
		}
	}

	waiting := 0
	cutIntoWindows(len(moved), func(i int) int { return moved[i].Bytes }, func(i, _, bytes int, last bool) {
		piece := moved[i]
		piece.Bytes, waiting = bytes, waiting+bytes
		if costs = append(costs, piece); last {
			costs, waiting = append(costs, Cost{costWait, piece.Origin, waiting, "the host waits for the downloads" + mend}), 0
		}
	})
	return costs
}

// step captures launch i by itself, the first time, and waits for it.
func (e *cudaExecutable) step(i int) (err error) {
	d := e.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return errClosed
	}
	s, ok := e.singles[i]
	if !ok {
		if s, err = e.newStage(i, i+1); err != nil {
			return err
		}
		e.singles[i] = s
	}
	if err := s.run(d, 1); err != nil {
		return err
	}
	for _, a := range e.plan.launches[i].out {
		if a.input != nil {
			e.inputs[a.input].mirror.ahead = true
		} else if m := e.mirrors[a]; m != nil {
			m.ahead = true
		}
	}
	if err := d.driver.Download(nil); err != nil {
		return fmt.Errorf("%s failed: %w", describe(e.plan.launches[i].node), err)
	}
	return nil
}

func (e *cudaExecutable) peek(a *array) ([]byte, error) {
	d := e.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return nil, errClosed
	}
	data := memory.Zeros[byte](a.bytes())
	return data, d.download(data, e.addressOf(a))
}
