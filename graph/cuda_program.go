package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/memory"
)

// A cudaExecutable has one allocation: the planned arena, then its kernels' scratch, then their tables.
// It is captured on its first run, and again only if an input moves.
type cudaExecutable struct {
	device *cudaDevice
	plan   *plan
	arena  uint64
	extra  extraMemory

	visitsHost bool // it has a step on the host

	chains  map[*launch]Launch // complete but for their parameters
	params  map[*launch][]int  // the inputs that each chain takes by address
	inputs  map[*G.Node]*cudaInput
	mirrors map[*array]*mirror // of constants, and of the arrays that hold results

	ordered  []*cudaInput
	written  []*mirror // what a run changes that the host can see
	counts   []int
	bound    [][]Launch // by launch of the plan
	stages   []stage
	singles  map[int]stage // launches captured alone
	captured bool
}

type cudaInput struct {
	node    *G.Node
	host    []byte
	written bool
	mirror  *mirror // nil until the first run
}

func (d *cudaDevice) load(p *plan) (executable, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return nil, errClosed
	}
	e := &cudaExecutable{device: d, plan: p, inputs: map[*G.Node]*cudaInput{}, mirrors: map[*array]*mirror{}, singles: map[int]stage{}}
	e.visitsHost = slices.ContainsFunc(p.launches, func(l *launch) bool { return onHost(l.kernel) })
	if err := e.load(); err != nil {
		return nil, errors.Join(err, e.free())
	}
	return e, nil
}

func (e *cudaExecutable) load() (err error) {
	if err := e.writeChains(); err != nil {
		return err
	}
	// A first binding, to made-up addresses, shows how much more memory the kernels want.
	bound, err := e.launches(func(*array) uint64 { return deviceAlignment })
	if err != nil {
		return err
	}
	for _, launches := range bound {
		e.counts = append(e.counts, len(launches))
	}
	planned, scratch, tables := alignUp(e.plan.arena.bytes), e.extra.scratchBytes, 8*len(e.extra.tables)
	if e.arena, err = e.device.allocate(max(planned+scratch+tables, 1), "the values that a program computes"); err != nil {
		return err
	}
	e.extra.scratchAt, e.extra.tablesAt = e.arena+uint64(planned), e.arena+uint64(planned+scratch)

	for _, l := range e.plan.launches {
		for _, v := range e.byAddress(l) {
			if a := v.array; a.constant != nil && e.mirrors[a] == nil {
				m, err := e.device.acquire(a.constant, "a constant of "+describe(l.node), false)
				if err != nil {
					return err
				}
				e.mirrors[a] = m
			}
		}
	}
	for _, o := range e.plan.outputs {
		if a := o.value.array; a.inArena() && e.mirrors[a] == nil {
			m := &mirror{Transfer: cudadriver.Transfer{Host: memory.Zeros[byte](a.bytes()), Address: e.addressOf(a)}, inArena: true}
			e.mirrors[a], e.device.results[spanOf(m.Host)] = m, m
			e.written = append(e.written, m)
		}
	}
	return nil
}

func (e *cudaExecutable) writeChains() error {
	var module ptxModule
	e.chains, e.params = map[*launch]Launch{}, map[*launch][]int{}
	for _, l := range e.plan.launches {
		if c, ok := l.kernel.(*chain); ok {
			w := writeChain(c)
			if len(w.params) >= maxChainParams {
				return fmt.Errorf("%s fuses %d inputs, and a CUDA kernel takes %d: pass NoFusion", describe(l.node), len(w.params), maxChainParams-1)
			}
			e.chains[l], e.params[l] = Launch{Entry: module.add(w), Grid: [3]int{w.blocks()}, Block: [3]int{chainThreads}}, w.params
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
func (e *cudaExecutable) byAddress(l *launch) []Value {
	params, isChain := e.params[l]
	if !isChain {
		return l.in
	}
	in := make([]Value, len(params))
	for i, param := range params {
		in[i] = l.in[param]
	}
	return in
}

func (e *cudaExecutable) addressOf(a *array) uint64 {
	switch {
	case a.input != nil:
		return e.inputs[a.input].mirror.Address
	case a.constant != nil:
		return e.mirrors[a].Address
	}
	return e.arena + uint64(e.plan.arena.slots[a].offset)
}

// bufferAt returns the device memory of a value whose array is at an address.
func (v Value) bufferAt(address uint64) CUDABuffer {
	elementBytes := int(v.Dtype().Size())
	return CUDABuffer{address + uint64(v.offset*elementBytes), v.Size() * elementBytes}
}

// launches binds every kernel.
func (e *cudaExecutable) launches(addressOf func(*array) uint64) (all [][]Launch, err error) {
	var current *launch
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed: %v", describe(current.node), cause)
		}
	}()
	e.extra.tables = nil
	for _, current = range e.plan.launches {
		args := CUDAArgs{TF32: e.device.tf32, extra: &e.extra}
		e.extra.scratchUsed = 0
		for _, v := range e.byAddress(current) {
			args.In = append(args.In, v.bufferAt(addressOf(v.array)))
		}
		for _, a := range current.out {
			args.Out = append(args.Out, CUDABuffer{addressOf(a), a.bytes()})
		}

		if launch, ok := e.chains[current]; ok {
			for _, b := range slices.Concat(args.Out, args.In) {
				launch.Params = append(launch.Params, b.Address)
			}
			all = append(all, []Launch{launch})
		} else if k, ok := current.kernel.(CUDAKernel); ok {
			args.State, args.Out = args.Out[:current.writes:current.writes], args.Out[current.writes:]
			all = append(all, k.CUDA(args))
		} else {
			return nil, fmt.Errorf("%s has no CUDA kernel: run it on the CPU device", describe(current.node))
		}
	}
	return all, nil
}

func (e *cudaExecutable) bind(input *G.Node, data []byte) {
	if e.inputs[input] == nil {
		e.inputs[input] = &cudaInput{node: input, written: e.plan.writes(input)}
		e.ordered = append(e.ordered, e.inputs[input])
	}
	e.inputs[input].host = data
}

func (e *cudaExecutable) read(v Value) []byte {
	data := v.array.constant
	if a := v.array; a.input != nil {
		data = e.inputs[a.input].host
	} else if a.inArena() {
		data = e.mirrors[a].Host
	}
	elementBytes := int(v.Dtype().Size())
	n := v.Size() * elementBytes
	return data[v.offset*elementBytes:][:n:n]
}

func (e *cudaExecutable) close() error {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	if e.device.driver == nil {
		return nil
	}
	return e.free()
}

func (e *cudaExecutable) free() error {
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
