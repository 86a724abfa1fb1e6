package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
)

// A Report holds the totals of a program. Launches and copies are for each run. Waits and transfers are for a
// call of Run that makes one run; only those of [Builder.OnHost] recur in each further run. They leave out the upload
// of an input that the host has changed.
type Report struct {
	Launches       int      `json:"launches"`
	StateCopies    int      `json:"state_copies"`
	HostSyncs      int      `json:"host_syncs"`
	HostTransfers  int      `json:"host_transfers"`
	StateBytes     int      `json:"state_bytes"`         // of the inputs that the program writes
	ArenaBytes     int      `json:"arena_bytes"`         // of computed values
	UnplannedBytes int      `json:"unplanned_bytes"`     // what ArenaBytes would be with NoReuse
	Fallbacks      []string `json:"fallbacks,omitempty"` // the nodes that run through their own Do
}

// An Explanation is the plan that a program runs. It prints as text, marshals to JSON, and draws itself as SVG.
type Explanation struct {
	Report
	Device  string       `json:"device"`
	Costs   []Cost       `json:"costs"`
	Steps   []StepInfo   `json:"steps"`
	Buffers []BufferInfo `json:"buffers"`
}

// An Origin names a node.
type Origin struct {
	Node string `json:"node"`
	// Source is the file and line that made the node. It is empty for Gorgonia's own constructors.
	Source string `json:"source,omitempty"`
}

func originOf(n *G.Node) Origin { return Origin{nameOf(n), sourceOf(n)} }

// String returns the node's name and its line.
func (o Origin) String() string {
	if o.Source == "" {
		return o.Node
	}
	return o.Node + " at " + o.Source
}

// The kinds of Cost.
const (
	costStateCopy  = "state copy"
	costLayoutCopy = "layout copy"
	costResultCopy = "result copy"
	costFallback   = "fallback"
	costTransfer   = "transfer"
	costWait       = "wait"
)

// A Cost is work that the graph does not show.
type Cost struct {
	// Kind is "state copy", "layout copy", "result copy", "fallback", "transfer" or "wait".
	Kind string `json:"kind"`
	Origin
	Bytes  int    `json:"bytes"`
	Reason string `json:"reason"`
}

// A StepInfo describes a kernel call or a fused chain.
type StepInfo struct {
	Origin
	Kernel string `json:"kernel"`
	// Fused lists the functions of a chain.
	Fused    []FusedInfo `json:"fused,omitempty"`
	Launches int         `json:"launches"` // on CUDA, one kernel call can take several
	// Reads and Writes are indices into Buffers.
	Reads   []int `json:"reads"`
	Writes  []int `json:"writes"`
	InPlace bool  `json:"in_place"`
	// Why says what the step overwrites, or why it overwrites nothing.
	Why string `json:"why"`
	// Conditional says that only one branch of a Select needs the step. The CPU skips it when the other is chosen.
	Conditional bool `json:"conditional,omitempty"`
}

// A FusedInfo is one function of a chain.
type FusedInfo struct {
	Fn string `json:"fn"`
	Origin
}

// A BufferInfo describes a stretch of memory.
type BufferInfo struct {
	// Kind is "state", "input", "constant", "computed", "result" or "workspace". The last three are in the arena.
	Kind string `json:"kind"`
	Origin
	Dtype string `json:"dtype"`
	Bytes int    `json:"bytes"`
	// Offset is its place in the arena, or -1.
	Offset int `json:"offset"`
	// First and Last are the steps between which it is in use. A result's Last is one past the last step.
	First int `json:"first"`
	Last  int `json:"last"`
}

// Report returns the totals of the plan that the program runs.
func (p *Program) Report() Report {
	r := p.report
	r.Fallbacks = slices.Clone(r.Fallbacks)
	return r
}

// Explain describes the plan that the program runs.
func (p *Program) Explain() *Explanation {
	x := &Explanation{Report: p.Report(), Device: p.device.String(), Costs: slices.Clone(p.costs), Steps: []StepInfo{}, Buffers: []BufferInfo{}}
	index := map[any]int{} // by array, or by input for the versions of a state
	buffer := func(a *array, step int, user *G.Node) int {
		var key any = a
		if a.input != nil {
			key = a.input
		}
		i, known := index[key]
		if !known {
			i, index[key] = len(x.Buffers), len(x.Buffers)
			x.Buffers = append(x.Buffers, p.plan.describeBuffer(a, step, user))
		}
		x.Buffers[i].Last = max(x.Buffers[i].Last, step)
		return i
	}

	for i, l := range p.plan.launches {
		s := StepInfo{Origin: originOf(l.node), Kernel: l.kernelName(), Launches: p.launchCounts[i], Reads: []int{}}
		s.Conditional = l.guard != guard{}
		for _, member := range l.fused {
			s.Fused = append(s.Fused, FusedInfo{member.fnName(), originOf(member.node)})
		}
		for _, v := range l.in {
			if v.array.constant == nil || v.array.size > 1 { // scalar constants would only be noise
				s.Reads = append(s.Reads, buffer(v.array, i, l.node))
			}
		}
		slices.Sort(s.Reads)
		s.Reads = slices.Compact(s.Reads)
		for _, a := range l.out {
			s.Writes = append(s.Writes, buffer(a, i, l.node))
		}
		s.InPlace, s.Why = p.plan.explainPlace(i)
		x.Steps = append(x.Steps, s)
	}
	return x
}

func (p *plan) describeBuffer(a *array, step int, user *G.Node) BufferInfo {
	b := BufferInfo{Kind: "computed", Origin: originOf(user), Dtype: a.dtype.String(), Bytes: a.bytes(), Offset: -1, First: step, Last: step}
	switch last, read := p.arena.lastRead[a]; {
	case a.input != nil:
		b.Kind, b.Origin = choose(p.writes(a.input), "state", "input"), originOf(a.input)
	case a.constant != nil:
		b.Kind = "constant"
	case !read:
		b.Kind = "workspace"
	case last == len(p.launches):
		b.Kind, b.Last = "result", last
	}
	if a.inArena() {
		b.Offset = p.arena.slots[a].offset
	}
	return b
}

// explainPlace says what launch i overwrites, or why it has to write elsewhere.
func (p *plan) explainPlace(i int) (inPlace bool, why string) {
	l := p.launches[i]
	if l.writes == 1 {
		return true, fmt.Sprintf("writes the state %q", l.out[0].input.Name())
	} else if l.writes > 1 {
		return true, fmt.Sprintf("writes the state %q and %d more", l.out[0].input.Name(), l.writes-1)
	}
	if l.fused == nil {
		return false, "only an elementwise chain can overwrite its input"
	}

	why = "no input is of the result's size"
	for _, v := range l.in {
		a := v.array
		switch last := p.arena.lastRead[a]; {
		case a.bytes() != l.out[0].bytes() || a.constant != nil:
		case a.input != nil:
			why = fmt.Sprintf("%q belongs to the caller", a.input.Name())
		case p.arena.slots[a] == p.arena.slots[l.out[0]]:
			return true, "overwrites the value of " + nameOf(a.producer.node)
		case last == len(p.launches):
			why = fmt.Sprintf("the value of %s is kept after the run", nameOf(a.producer.node))
		case last > i:
			why = fmt.Sprintf("step %d still reads the value of %s", last, nameOf(a.producer.node))
		case !p.arena.reuse:
			why = "NoReuse was given"
		default:
			why = fmt.Sprintf("it reads the value of %s in another order than it writes", nameOf(a.producer.node))
		}
	}
	return false, why
}

// hiddenCosts lists the plan's copies and fallbacks.
func (p *plan) hiddenCosts() []Cost {
	costs := []Cost{}
	for _, l := range p.launches {
		if s := l.out[0].producer; s.cost != "" && len(l.fused) <= 1 {
			costs = append(costs, Cost{s.cost, originOf(l.node), l.out[0].bytes(), s.reason})
		}
	}
	return costs
}

// tally fills in the program's costs and totals.
func (p *Program) tally() {
	p.launchCounts = p.executable.launchCounts()
	p.costs = append(p.plan.hiddenCosts(), p.executable.hostCosts()...)
	r := &p.report
	r.ArenaBytes, r.UnplannedBytes = p.plan.arena.bytes, p.plan.arena.unplannedBytes
	for _, n := range p.launchCounts {
		r.Launches += n
	}
	for _, in := range p.inputs {
		if in.array.writer != nil {
			r.StateBytes += in.array.bytes()
		}
	}
	for _, c := range p.costs {
		switch c.Kind {
		case costStateCopy:
			r.StateCopies++
		case costTransfer:
			r.HostTransfers++
		case costWait:
			r.HostSyncs++
		case costFallback:
			r.Fallbacks = append(r.Fallbacks, c.Origin.String())
		}
	}
}

// checkStrict refuses a program that involves the host.
func (p *Program) checkStrict() error {
	var errs []error
	for _, c := range p.costs {
		if c.Kind == costFallback || c.Kind == costTransfer || c.Kind == costWait {
			errs = append(errs, fmt.Errorf("a %s is forbidden by Strict: %v: %s", c.Kind, c.Origin, c.Reason))
		}
	}
	return errors.Join(errs...)
}
