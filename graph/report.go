package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clew/clew/graph/internal/plan"
)

// A Report holds the totals of a program.
//
// Waits and transfers are for a call of Run that makes one run; only those of [Builder.OnHost] recur in each further
// run. They leave out the upload of an input that the host has changed.
type Report struct {
	// Launches counts the device's kernel launches in each run.
	Launches int `json:"launches"`
	// StateCopies counts the copies of state in each run. There are none without [AllowCopies].
	StateCopies int `json:"state_copies"`
	// HostSyncs counts the waits.
	HostSyncs int `json:"host_syncs"`
	// HostTransfers counts the downloads and uploads.
	HostTransfers int `json:"host_transfers"`
	// StateBytes is the size of the inputs that the program writes.
	StateBytes int `json:"state_bytes"`
	// ArenaBytes is the size of the memory for computed values.
	ArenaBytes int `json:"arena_bytes"`
	// UnplannedBytes is what ArenaBytes would be with [NoReuse].
	UnplannedBytes int `json:"unplanned_bytes"`
	// Fallbacks names the nodes that run through their own Do.
	Fallbacks []string `json:"fallbacks,omitempty"`
}

// A Cost is work that the graph does not show.
type Cost struct {
	// Kind is "state copy", "layout copy", "result copy", "fallback", "transfer" or "wait".
	Kind string `json:"kind"`
	// Origin is the node that causes it.
	Origin
	// Bytes is the size of what is copied, computed or waited for.
	Bytes int `json:"bytes"`
	// Reason says why it is needed, for a person.
	Reason string `json:"reason"`
}

// Report returns the totals of the plan that the program runs.
func (p *Program) Report() Report {
	r := p.report
	r.Fallbacks = slices.Clone(r.Fallbacks)
	return r
}

// tally fills in the program's costs and totals.
func (p *Program) tally() {
	p.launchCounts = p.executable.LaunchCounts()
	p.costs = []Cost{}
	for _, c := range append(p.plan.HiddenCosts(), p.executable.HostCosts()...) {
		p.costs = append(p.costs, Cost{c.Kind, originOf(c.Node), c.Bytes, c.Reason})
	}
	r := &p.report
	r.ArenaBytes, r.UnplannedBytes = p.plan.Arena.Bytes, p.plan.Arena.UnplannedBytes
	for i, l := range p.plan.Launches {
		if l.Group != nil && i > l.Group.First {
			p.launchCounts[i] = 0
		}
		r.Launches += p.launchCounts[i]
	}
	for _, in := range p.inputs {
		if in.array.Writer != nil {
			r.StateBytes += in.array.Bytes()
		}
	}
	for _, c := range p.costs {
		switch c.Kind {
		case plan.StateCopy:
			r.StateCopies++
		case plan.Transfer:
			r.HostTransfers++
		case plan.Wait:
			r.HostSyncs++
		case plan.FallbackCost:
			r.Fallbacks = append(r.Fallbacks, c.Label())
		}
	}
}

// checkStrict refuses a program that involves the host.
func (p *Program) checkStrict() error {
	var errs []error
	for _, c := range p.costs {
		if c.Kind == plan.FallbackCost || c.Kind == plan.Transfer || c.Kind == plan.Wait {
			errs = append(errs, fmt.Errorf("a %s is forbidden by Strict: %v: %s", c.Kind, c.Label(), c.Reason))
		}
	}
	return errors.Join(errs...)
}
