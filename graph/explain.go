package graph

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// An Explanation is the plan that a program runs. It prints as text, marshals to JSON, and draws itself as SVG.
type Explanation struct {
	// Report holds the totals.
	Report
	// Device names the device for a person.
	Device string `json:"device"`
	// Costs lists every copy, fallback, transfer and wait.
	Costs []Cost `json:"costs"`
	// Steps lists the steps in the order they run.
	Steps []StepInfo `json:"steps"`
	// Buffers lists the memory that the steps use.
	Buffers []BufferInfo `json:"buffers"`
}

// An Origin names a node.
type Origin struct {
	// Node is the node's name, cut short if it is long.
	Node string `json:"node"`
	// Source is the file and line that made the node. It is empty for Gorgonia's own constructors.
	// For a gradient it is the line of the call of Grad.
	Source string `json:"source,omitempty"`
}

func originOf(n *G.Node) Origin { return Origin{node.Name(n), node.Source(n)} }

// Label returns the node's name and its line. It is not called String, because the structs that embed an Origin
// would then print as nothing else.
func (o Origin) Label() string {
	if o.Source == "" {
		return o.Node
	}
	return o.Node + " at " + o.Source
}

// A StepInfo describes a kernel call or a fused chain.
type StepInfo struct {
	// Origin is the step's node. For a chain it is that of the last function.
	Origin
	// Kernel names what the step does, for a person.
	Kernel string `json:"kernel"`
	// Fused lists the functions of a chain.
	Fused []FusedInfo `json:"fused,omitempty"`
	// Launches is 1 on the CPU. On CUDA, one kernel call can take several, and a step on the host takes none.
	// Of a group's steps, the first has its one launch.
	Launches int `json:"launches"`
	// GroupRows, unless it is 0, says that the step is in a group: small steps that run as one launch, each of that
	// many rows of a batch by itself.
	GroupRows int `json:"group_rows,omitempty"`
	// Reads holds the indices in Explanation.Buffers of what the step reads, except scalar constants.
	Reads []int `json:"reads"`
	// Writes holds those of what it writes.
	Writes []int `json:"writes"`
	// InPlace says that the step writes state, or overwrites one of its inputs.
	InPlace bool `json:"in_place"`
	// Why says what the step overwrites, or why it overwrites nothing.
	Why string `json:"why"`
	// Conditional says that only one branch of a Select needs the step. It is skipped when the other is chosen,
	// except that on CUDA its launch stays, and a kernel of your own runs.
	Conditional bool `json:"conditional,omitempty"`
}

// A FusedInfo is one function of a chain.
type FusedInfo struct {
	// Fn is the name of an [Fn], or "Convert" for a cast or a copy, or "Assign" for a write of state.
	Fn string `json:"fn"`
	// Origin is the node that asked for the function.
	Origin
}

// A BufferInfo describes a stretch of memory.
type BufferInfo struct {
	// Kind is "state", "input", "constant", "computed", "result" or "workspace". The last three are in the arena.
	Kind string `json:"kind"`
	// Origin is the input, or else the node of the first step that uses the buffer.
	Origin
	// Dtype names the type of its elements.
	Dtype string `json:"dtype"`
	// Bytes is its size.
	Bytes int `json:"bytes"`
	// Offset is its place in the arena, in bytes, or -1.
	Offset int `json:"offset"`
	// First is the first step that uses it.
	First int `json:"first"`
	// Last is the last step that uses it. For a result it is one past the program's last.
	Last int `json:"last"`
}

// Explain describes the plan that the program runs.
func (p *Program) Explain() *Explanation {
	x := &Explanation{Report: p.Report(), Device: p.device.String(), Costs: slices.Clone(p.costs), Steps: []StepInfo{}, Buffers: []BufferInfo{}}
	index := map[any]int{}
	buffer := func(a *plan.Array, step int, user *G.Node) int {
		i, known := index[a.Memory()]
		if !known {
			i, index[a.Memory()] = len(x.Buffers), len(x.Buffers)
			x.Buffers = append(x.Buffers, describeBuffer(p.plan, a, step, user))
		}
		x.Buffers[i].Last = max(x.Buffers[i].Last, step)
		return i
	}

	for i, l := range p.plan.Launches {
		s := StepInfo{Origin: originOf(l.Node), Kernel: l.KernelName(), Launches: p.launchCounts[i], Reads: []int{}}
		s.Conditional = l.Guard != plan.Guard{}
		if l.Group != nil {
			s.GroupRows = l.Group.Rows
		}
		for _, member := range l.Fused {
			s.Fused = append(s.Fused, FusedInfo{member.FnName(), originOf(member.Node)})
		}
		for _, v := range l.In {
			if v.Array.Constant == nil || v.Array.Size > 1 { // scalar constants would only be noise
				s.Reads = append(s.Reads, buffer(v.Array, i, l.Node))
			}
		}
		slices.Sort(s.Reads)
		s.Reads = slices.Compact(s.Reads)
		for _, a := range l.Out {
			s.Writes = append(s.Writes, buffer(a, i, l.Node))
		}
		s.InPlace, s.Why = explainPlace(p.plan, i)
		x.Steps = append(x.Steps, s)
	}
	return x
}

func describeBuffer(p *plan.Plan, a *plan.Array, step int, user *G.Node) BufferInfo {
	b := BufferInfo{Kind: "computed", Origin: originOf(user), Dtype: a.Dtype.String(), Bytes: a.Bytes(), Offset: -1, First: step, Last: step}
	switch last, read := p.Arena.LastRead[a]; {
	case a.Input != nil:
		b.Kind, b.Origin = choose(p.Writes(a.Input), "state", "input"), originOf(a.Input)
	case a.Constant != nil:
		b.Kind = "constant"
	case !read:
		b.Kind = "workspace"
	case last == len(p.Launches):
		b.Kind, b.Last = "result", last
	}
	if a.InArena() {
		b.Offset = p.Arena.Slots[a].Offset
	}
	return b
}

// explainPlace says what launch i overwrites, or why it has to write elsewhere.
func explainPlace(p *plan.Plan, i int) (inPlace bool, why string) {
	l := p.Launches[i]
	if l.Writes == 1 {
		return true, fmt.Sprintf("writes the state %q", l.Out[0].Input.Name())
	} else if l.Writes > 1 {
		return true, fmt.Sprintf("writes the state %q and %d more", l.Out[0].Input.Name(), l.Writes-1)
	}
	if l.Fused == nil {
		return false, "only an elementwise chain can overwrite its input"
	} else if l.Group != nil {
		return false, "the rows of a group are not in step"
	}

	why = "no input is of the result's size"
	for _, v := range l.In {
		a := v.Array
		switch last := p.Arena.LastRead[a]; {
		case a.Bytes() != l.Out[0].Bytes() || a.Constant != nil:
		case a.Input != nil:
			why = fmt.Sprintf("%q belongs to the caller", a.Input.Name())
		case p.Arena.Slots[a] == p.Arena.Slots[l.Out[0]]:
			return true, "overwrites the value of " + node.Name(a.Producer.Node)
		case last == len(p.Launches):
			why = fmt.Sprintf("the value of %s is kept after the run", node.Name(a.Producer.Node))
		case last > i:
			why = fmt.Sprintf("step %d still reads the value of %s", last, node.Name(a.Producer.Node))
		case !p.Arena.Reuse:
			why = "NoReuse was given"
		default:
			why = fmt.Sprintf("it reads the value of %s in another order than it writes", node.Name(a.Producer.Node))
		}
	}
	return false, why
}
