package gpu

import (
	"fmt"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

func (e *executable) LaunchCounts() []int { return e.counts }

func (e *executable) HostCosts() (costs []plan.Cost) {
	for _, l := range e.plan.Launches {
		if !plan.OnHost(l.Kernel) {
			continue
		}
		bytes := l.Out[0].Bytes()
		for left := bytes; left > 0; left -= cudadriver.CopyWindow {
			part := min(left, cudadriver.CopyWindow)
			costs = append(costs, l.HostCost(plan.Transfer, part, "the value is downloaded"), l.HostCost(plan.Wait, part, "the GPU stands idle for the value"))
		}
		for left := bytes; left > 0; left -= cudadriver.CopyWindow {
			part := min(left, cudadriver.CopyWindow)
			if left < bytes {
				costs = append(costs, l.HostCost(plan.Wait, part, "the host waits for room to upload more of the value"))
			}
			costs = append(costs, l.HostCost(plan.Transfer, part, "the value is uploaded again, since it left"))
		}
	}
	if e.plan.Resident {
		return costs
	}
	return append(costs, e.fetchCosts()...)
}

// fetchCosts lists what the fetch at the end of a call moves, by the function that cuts up the real one.
func (e *executable) fetchCosts() (costs []plan.Cost) {
	const mend = "; compile with Resident, and call Device.Fetch when the host needs it"
	var moved []plan.Cost
	seen := map[any]bool{}
	add := func(key any, c plan.Cost) {
		if !seen[key] {
			seen[key], moved = true, append(moved, c)
		}
	}
	for _, o := range e.plan.Outputs {
		if a := o.Value.Array; a.InArena() {
			add(a, plan.Cost{Kind: plan.Transfer, Node: o.Node, Bytes: a.Bytes(), Reason: "its value is downloaded after the run" + mend})
		}
	}
	for _, a := range e.plan.Inputs {
		if a.Writer != nil {
			add(a.Input, plan.Cost{Kind: plan.Transfer, Node: a.Writer.Node, Bytes: a.Bytes(), Reason: fmt.Sprintf("the state %q is downloaded after the run%s", a.Input.Name(), mend)})
		}
	}

	waiting := 0
	cutIntoWindows(len(moved), func(i int) int { return moved[i].Bytes }, func(i, _, bytes int, last bool) {
		piece := moved[i]
		piece.Bytes, waiting = bytes, waiting+bytes
		if costs = append(costs, piece); last {
			costs, waiting = append(costs, plan.Cost{Kind: plan.Wait, Node: piece.Node, Bytes: waiting, Reason: "the host waits for the downloads" + mend}), 0
		}
	})
	return costs
}

// Step captures launch i by itself, the first time, and waits for it.
func (e *executable) Step(i int) (err error) {
	d := e.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return plan.ErrClosed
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
	for _, a := range e.plan.Launches[i].Out {
		if a.Input != nil {
			e.inputs[a.Input].mirror.ahead = true
		} else if m := e.mirrors[a]; m != nil {
			m.ahead = true
		}
	}
	if err := d.driver.Download(nil); err != nil {
		return fmt.Errorf("%s failed: %w", node.Describe(e.plan.Launches[i].Node), err)
	}
	return nil
}

func (e *executable) Peek(a *plan.Array) ([]byte, error) {
	d := e.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return nil, plan.ErrClosed
	}
	data := memory.Zeros[byte](a.Bytes())
	return data, d.download(cudadriver.Transfer{Host: data, Address: e.addressOf(a)})
}
