package gpu

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

// A executable has one allocation: the planned arena, then its kernels' scratch, then their tables.
// It is captured on its first run, and again only if an input moves.
type executable struct {
	device *device
	plan   *plan.Plan
	arena  uint64
	extra  extraMemory

	visitsHost bool // it has a step on the host

	chains  map[*plan.Launch]cudadriver.Launch // complete but for their parameters
	params  map[*plan.Launch][]int             // the inputs that each chain takes by address
	inputs  map[*G.Node]*boundInput
	mirrors map[*plan.Array]*mirror // of constants, and of the arrays that hold results

	ordered  []*boundInput
	written  []*mirror // what a run changes that the host can see
	counts   []int
	bound    [][]cudadriver.Launch // by launch of the plan
	stages   []stage
	singles  map[int]stage // launches captured alone
	captured bool
}

type boundInput struct {
	node    *G.Node
	host    []byte
	written bool
	mirror  *mirror // nil until the first run
}

func (d *device) Load(p *plan.Plan) (plan.Executable, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return nil, plan.ErrClosed
	}
	e := &executable{device: d, plan: p, inputs: map[*G.Node]*boundInput{}, mirrors: map[*plan.Array]*mirror{}, singles: map[int]stage{}}
	e.visitsHost = slices.ContainsFunc(p.Launches, func(l *plan.Launch) bool { return plan.OnHost(l.Kernel) })
	if err := e.load(); err != nil {
		return nil, errors.Join(err, e.free())
	}
	return e, nil
}

func (e *executable) load() (err error) {
	if err := e.writeChains(); err != nil {
		return err
	}
	// A first binding, to made-up addresses, shows how much more memory the kernels want.
	bound, err := e.launches(func(*plan.Array) uint64 { return deviceAlignment })
	if err != nil {
		return err
	}
	for _, launches := range bound {
		e.counts = append(e.counts, len(launches))
	}
	planned, scratch, tables := alignUp(e.plan.Arena.Bytes), e.extra.scratchBytes, 8*len(e.extra.tables)
	if e.arena, err = e.device.allocate(max(planned+scratch+tables, 1), "the values that a program computes"); err != nil {
		return err
	}
	e.extra.scratchAt, e.extra.tablesAt = e.arena+uint64(planned), e.arena+uint64(planned+scratch)

	for _, l := range e.plan.Launches {
		for _, v := range e.byAddress(l) {
			if a := v.Array; a.Constant != nil && e.mirrors[a] == nil {
				m, err := e.device.acquire(a.Constant, "a constant of "+node.Describe(l.Node), false)
				if err != nil {
					return err
				}
				e.mirrors[a] = m
			}
		}
	}
	for _, o := range e.plan.Outputs {
		if a := o.Value.Array; a.InArena() && e.mirrors[a] == nil {
			m := &mirror{Transfer: cudadriver.Transfer{Host: memory.Zeros[byte](a.Bytes()), Address: e.addressOf(a)}, inArena: true}
			e.mirrors[a], e.device.results[spanOf(m.Host)] = m, m
			e.written = append(e.written, m)
		}
	}
	return e.clearSkippable()
}

func (e *executable) writeChains() error {
	var module ptxModule
	e.chains, e.params = map[*plan.Launch]cudadriver.Launch{}, map[*plan.Launch][]int{}
	for _, l := range e.plan.Launches {
		if c, ok := l.Kernel.(*plan.Chain); ok {
			w := writeChain(c, l.Group)
			if len(w.params) >= maxChainParams {
				return fmt.Errorf("%s fuses %d inputs, and a CUDA kernel takes %d: pass NoFusion", node.Describe(l.Node), len(w.params), maxChainParams-1)
			}
			e.chains[l], e.params[l] = cudadriver.Launch{Entry: module.add(w), Grid: [3]int{w.blocks}, Block: [3]int{chainThreads}}, w.params
		}
	}
	text := module.text()
	for l, launch := range e.chains {
		launch.PTX = text
		e.chains[l] = launch
	}
	return nil
}

// byAddress returns the inputs of a launch that must be in device memory.
func (e *executable) byAddress(l *plan.Launch) []plan.Value {
	params, isChain := e.params[l]
	if !isChain {
		return l.In
	}
	in := make([]plan.Value, len(params))
	for i, param := range params {
		in[i] = l.In[param]
	}
	return in
}

func (e *executable) addressOf(a *plan.Array) uint64 {
	switch {
	case a.Input != nil:
		return e.inputs[a.Input].mirror.Address
	case a.Constant != nil:
		return e.mirrors[a].Address
	}
	return e.arena + uint64(e.plan.Arena.Slots[a].Offset)
}

// bufferAt returns the device memory of a value whose array is at an address.
func bufferAt(v plan.Value, address uint64) Buffer {
	elementBytes := int(v.Dtype().Size())
	return Buffer{address + uint64(v.Offset*elementBytes), v.Size() * elementBytes}
}

// launches binds every kernel.
func (e *executable) launches(addressOf func(*plan.Array) uint64) (all [][]cudadriver.Launch, err error) {
	var current *plan.Launch
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed: %v", node.Describe(current.Node), cause)
		}
	}()
	e.extra.tables = nil
	for _, current = range e.plan.Launches {
		args := Args{TF32: e.device.tf32, extra: &e.extra}
		e.extra.scratchUsed = 0
		for _, v := range e.byAddress(current) {
			args.In = append(args.In, bufferAt(v, addressOf(v.Array)))
		}
		for _, a := range current.Out {
			args.Out = append(args.Out, Buffer{addressOf(a), a.Bytes()})
		}

		if launch, ok := e.chains[current]; ok {
			for _, b := range slices.Concat(args.Out, args.In) {
				launch.Params = append(launch.Params, b.Address)
			}
			all = append(all, []cudadriver.Launch{launch})
		} else if plan.OnHost(current.Kernel) {
			all = append(all, nil) // a hostStage runs in its place
		} else if k := kernelFor(current.Kernel); k != nil {
			args.State, args.Out = args.Out[:current.Writes:current.Writes], args.Out[current.Writes:]
			all = append(all, k.Launches(args))
		} else {
			return nil, fmt.Errorf("%s has no CUDA kernel: run it on the CPU device", node.Describe(current.Node))
		}
	}
	return all, nil
}

func (e *executable) Bind(input *G.Node, data []byte) {
	if e.inputs[input] == nil {
		e.inputs[input] = &boundInput{node: input, written: e.plan.Writes(input)}
		e.ordered = append(e.ordered, e.inputs[input])
	}
	e.inputs[input].host = data
}

func (e *executable) Read(v plan.Value) []byte {
	data := v.Array.Constant
	if a := v.Array; a.Input != nil {
		data = e.inputs[a.Input].host
	} else if a.InArena() {
		data = e.mirrors[a].Host
	}
	elementBytes := int(v.Dtype().Size())
	n := v.Size() * elementBytes
	return data[v.Offset*elementBytes:][:n:n]
}

func (e *executable) Close() error {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	if e.device.driver == nil {
		return nil
	}
	return e.free()
}

func (e *executable) free() error {
	errs := []error{e.forget(nil)}
	for _, in := range e.ordered {
		errs = append(errs, e.forget(in))
	}
	for _, m := range e.mirrors {
		errs = append(errs, e.device.release(m))
	}
	if e.arena != 0 {
		errs = append(errs, e.device.driver.Free(e.arena))
	}
	return errors.Join(errs...)
}
