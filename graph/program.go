package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	G "gorgonia.org/gorgonia"
)

// A Program is a compiled graph. It is a G.VM, and like the graph it is for one goroutine at a time.
//
// It reads and writes the memory of its inputs' values directly. Changing their elements between runs is free;
// giving an input another tensor with G.Let makes the next run allocate, as the first does.
// The values it leaves in nodes are overwritten by its next run.
//
// On CUDA it behaves the same: a run uploads the inputs whose elements have changed, and ends by downloading its
// results and state, unless the program is Resident.
type Program struct {
	device       Device
	ownsDevice   bool
	executable   executable // nil once closed
	plan         *plan
	checkFinite  bool
	unwatched    bool // it is on a GPU, has a user's kernel, and has not passed runWatched
	report       Report
	costs        []Cost
	launchCounts []int
	inputs       []binding
	constants    []*G.Node
	results      []result
}

var _ G.VM = (*Program)(nil)

// A binding is the memory that an input had in the last run.
type binding struct {
	array *array
	data  []byte
}

// A result is an output with the value that shows it to Gorgonia.
type result struct {
	output
	shown G.Value
	into  *G.Value // for a node made by G.Read
}

// RunAll runs the program once.
func (p *Program) RunAll() error { return p.Run(context.Background(), 1) }

// Run runs the program the given number of times, each run taking up the state that the one before left.
// If ctx ends, it stops between two runs. After any error, state holds what had been written by then, and the
// nodes' values are not to be used.
func (p *Program) Run(ctx context.Context, times int) error {
	if p.unwatched && times > 0 && p.executable != nil {
		if err := p.runWatched(ctx, choose(p.checkFinite, p.checkedStep, p.executable.step)); err != nil {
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
	if err := p.executable.run(ctx, times); err != nil || times == 0 {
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
	return p.bindInputs()
}

// Reset does nothing: a program is always ready to run, and its state lives on.
func (p *Program) Reset() {}

// Close releases the program. The values it left in nodes stay readable.
func (p *Program) Close() (err error) {
	if p.executable != nil {
		p.executable, err = nil, p.executable.close()
	}
	if p.ownsDevice {
		err = errors.Join(err, p.device.Close())
	}
	return err
}

func (p *Program) bindInputs() error {
	for i := range p.inputs {
		in := &p.inputs[i]
		node := in.array.input
		value := node.Value()
		data, err := bytesOf(value)
		if err == nil && (value.Dtype() != in.array.dtype || len(data) != in.array.bytes()) {
			err = fmt.Errorf("it is %v of shape %v, but its value is %v of shape %v",
				in.array.dtype, node.Shape(), value.Dtype(), value.Shape())
		}
		if err != nil {
			return fmt.Errorf("input %q: %w", node.Name(), err)
		}
		if unsafe.SliceData(data) == unsafe.SliceData(in.data) {
			continue
		}

		if err := p.checkUnshared(in.array, data); err != nil {
			return err
		}
		in.data = data
		p.executable.bind(node, data)
		for j := range p.results {
			if p.results[j].value.array.input == node {
				p.results[j].shown = nil
			}
		}
	}
	return nil
}

// checkUnshared refuses memory for an input if a run would change it, or change another value through it.
func (p *Program) checkUnshared(in *array, data []byte) error {
	// Other inputs may be about to move as well, so go by their nodes and not by their bindings.
	for _, other := range p.inputs {
		theirs, _ := bytesOf(other.array.input.Value())
		if other.array != in && (other.array.writer != nil || in.writer != nil) && overlap(data, theirs) {
			return sharedStateError(in.input, other.array.input)
		}
	}
	for _, constant := range p.constants {
		if theirs, _ := bytesOf(constant.Value()); in.writer != nil && overlap(data, theirs) {
			return sharedStateError(in.input, constant)
		}
	}
	for _, r := range p.results {
		if r.value.array.inArena() && overlap(data, p.executable.read(r.value)) {
			return fmt.Errorf("input %q holds the value of %s, which the run overwrites: clone it, or make it a state",
				in.input.Name(), describe(r.node))
		}
	}
	return nil
}

func sharedStateError(a, b *G.Node) error {
	return fmt.Errorf("%s and %s share memory that the program writes: use one node for one state", describe(a), describe(b))
}

func (p *Program) showResults() error {
	for i := range p.results {
		r := &p.results[i]
		if r.shown == nil {
			r.shown = p.valueFor(r.value)
		}
		if err := r.show(); err != nil {
			return fmt.Errorf("%s: %w", describe(r.node), err)
		}
	}
	return nil
}

// valueFor returns a Gorgonia value over v's memory: one that is already shown, if there is one.
func (p *Program) valueFor(v Value) G.Value {
	for _, r := range p.results {
		if r.shown != nil && r.value.array == v.array && r.value.offset == v.offset && slices.Equal(r.value.shape, v.shape) {
			return r.shown
		}
	}
	return valueOver(v.Dtype(), v.shape, p.executable.read(v))
}

func (r *result) show() error {
	switch {
	case r.into != nil:
		*r.into = r.shown
	case r.gradient:
		// Node.Grad prefers a gradient that is bound to the node, as a TapeMachine may have left one.
		if got, _ := r.node.Grad(); got != r.shown {
			return try(func() { G.WithGrad(r.shown)(r.node) })
		}
	case r.node.Value() != r.shown:
		return G.UnsafeLet(r.node, r.shown)
	}
	return nil
}
