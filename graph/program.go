package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
)

// A Program is a compiled graph. It is a G.VM, and like the graph it is for one goroutine at a time.
//
// It reads and writes the memory of its inputs' values directly. Changing their elements between runs is free;
// giving an input another tensor with G.Let makes the next run allocate, as the first does. The tensor must be
// contiguous. If it is one of the program's own results, the next run first gives the input a copy of it.
// The values it leaves in nodes are overwritten by its next run.
//
// On CUDA it behaves the same: a run uploads the inputs whose elements have changed, and ends by downloading its
// results and state, unless the program is Resident.
type Program struct {
	device       Device
	ownsDevice   bool
	executable   plan.Executable // nil once closed
	plan         *plan.Plan
	checkFinite  bool
	unwatched    bool // it is on a GPU, has a user's kernel, and has not passed runWatched
	report       Report
	costs        []Cost
	launchCounts []int
	inputs       []binding
	constants    []*G.Node
	results      []result
	gaps         []gap
	refresh      []func() error
}

var _ G.VM = (*Program)(nil)

// A binding is the memory that an input had in the last run.
type binding struct {
	array *plan.Array
	data  []byte
}

// A result is an output with the value that shows it to Gorgonia.
type result struct {
	plan.Output
	shown  G.Value
	memory []byte   // of shown
	into   *G.Value // for a node made by G.Read
}

// RunAll runs the program once.
func (p *Program) RunAll() error { return p.Run(context.Background(), 1) }

// Run runs the program the given number of times, each run taking up the state that the one before left.
// If ctx ends, it stops between two runs. After any error, state holds what had been written by then, and the
// nodes' values are not to be used.
func (p *Program) Run(ctx context.Context, times int) error {
	if p.unwatched && times > 0 && p.executable != nil {
		if err := p.runWatched(ctx, choose(p.checkFinite, p.checkedStep, p.executable.Step)); err != nil {
			return err
		}
		if p.unwatched, times = false, times-1; times == 0 {
			return nil
		}
	}
	if p.checkFinite {
		return p.runBy(ctx, times, p.checkedStep)
	}
	if err := p.begin(ctx, times); err != nil {
		return err
	}
	if err := p.executable.Run(ctx, times); err != nil || times == 0 {
		return err
	}
	return p.showResults()
}

// begin checks the arguments of a call, and finds the inputs' memory.
func (p *Program) begin(ctx context.Context, times int) error {
	if p.executable == nil {
		return errors.New("the program is closed")
	}
	if ctx == nil {
		return errors.New("the context is nil")
	}
	if times < 0 {
		return fmt.Errorf("cannot run a program %d times", times)
	}
	for _, refresh := range p.refresh {
		if err := refresh(); err != nil {
			return err
		}
	}
	return p.bindInputs()
}

// Reset does nothing: a program is always ready to run, and its state lives on.
func (p *Program) Reset() {}

// Close releases the program. The values it left in nodes stay readable.
func (p *Program) Close() (err error) {
	if p.executable != nil {
		p.executable, err = nil, p.executable.Close()
	}
	if p.ownsDevice {
		err = errors.Join(err, p.device.Close())
	}
	return err
}

func (p *Program) bindInputs() error {
	for i := range p.inputs {
		in := &p.inputs[i]
		input := in.array.Input
		value := input.Value()
		data, err := node.Bytes(value)
		if err == nil && (value.Dtype() != in.array.Dtype || len(data) != in.array.Bytes()) {
			err = fmt.Errorf("it is %v of shape %v, but its value is %v of shape %v",
				in.array.Dtype, input.Shape(), value.Dtype(), value.Shape())
		}
		if err != nil {
			return fmt.Errorf("input %q: %w", input.Name(), err)
		}
		if unsafe.SliceData(data) == unsafe.SliceData(in.data) {
			continue
		}

		if data, err = p.detach(input, data); err != nil {
			return fmt.Errorf("input %q: %w", input.Name(), err)
		}
		if err := p.checkUnshared(in.array, data); err != nil {
			return err
		}
		in.data = data
		p.executable.Bind(input, data)
		for j := range p.results {
			if p.results[j].Value.Array.Input == input {
				p.results[j].shown = nil
			}
		}
	}
	return nil
}

// checkUnshared refuses memory for an input if a run would change it, or change another value through it.
func (p *Program) checkUnshared(in *plan.Array, data []byte) error {
	// Other inputs may be about to move as well, so go by their nodes and not by their bindings.
	for _, other := range p.inputs {
		theirs, _ := node.Bytes(other.array.Input.Value())
		if other.array != in && (other.array.Writer != nil || in.Writer != nil) && node.Overlap(data, theirs) {
			return plan.SharedStateError(in.Input, other.array.Input)
		}
	}
	for _, constant := range p.constants {
		if theirs, _ := node.Bytes(constant.Value()); in.Writer != nil && node.Overlap(data, theirs) {
			return plan.SharedStateError(in.Input, constant)
		}
	}
	return nil
}

// detach gives an input a copy of its value if that is one of the program's results, which the run overwrites.
func (p *Program) detach(input *G.Node, data []byte) ([]byte, error) {
	holds := func(r result) bool { return r.Value.Array.InArena() && node.Overlap(data, p.executable.Read(r.Value)) }
	if !slices.ContainsFunc(p.results, holds) {
		return data, nil
	}
	if err := p.device.Fetch(input.Value()); err != nil {
		return nil, err
	}
	data = node.CloneBytes(data)
	return data, G.Let(input, node.ValueOver(input.Dtype(), input.Shape(), data))
}

func (p *Program) showResults() error {
	for i := range p.gaps {
		p.gaps[i].mark()
	}
	for i := range p.results {
		r := &p.results[i]
		if r.shown == nil || r.recycled() {
			r.shown = p.valueFor(r.Value)
			r.memory, _ = node.Bytes(r.shown)
		}
		if err := r.show(); err != nil {
			return fmt.Errorf("%s: %w", node.Describe(r.Node), err)
		}
	}
	return nil
}

// valueFor returns a Gorgonia value over v's memory: one that is already shown, if there is one.
func (p *Program) valueFor(v plan.Value) G.Value {
	for _, r := range p.results {
		if r.shown != nil && !r.recycled() && r.Value.Array == v.Array && r.Value.Offset == v.Offset && slices.Equal(r.Value.Shape, v.Shape) {
			return r.shown
		}
	}
	return node.ValueOver(v.Dtype(), v.Shape, p.executable.Read(v))
}

// recycled reports whether Gorgonia has put the shown tensor in its pool, as UnbindAllNonInputs does.
func (r *result) recycled() bool {
	t, ok := r.shown.(*tensor.Dense)
	return ok && unsafe.SliceData(t.Header.Raw) != unsafe.SliceData(r.memory)
}

func (r *result) show() error {
	switch {
	case r.into != nil:
		*r.into = r.shown
	case r.Gradient:
		// Node.Grad prefers a gradient that is bound to the node, as a TapeMachine may have left one.
		if got, _ := r.Node.Grad(); got != r.shown {
			return plan.Try(func() { G.WithGrad(r.shown)(r.Node) })
		}
	case r.Node.Value() != r.shown:
		return G.UnsafeLet(r.Node, r.shown)
	}
	return nil
}
