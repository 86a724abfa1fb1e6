package graph

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/work"
)

type cpu struct {
	mu      sync.Mutex
	threads int
	pool    *work.Pool // nil once closed
}

// NewCPU returns the CPU device, with a pool of workers that lives until Close. Results do not depend on the
// number of threads; below 1, it is one for each processor that Go may use.
func NewCPU(threads int) Device {
	if threads < 1 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &cpu{threads: threads, pool: work.NewPool(threads)}
}

func (d *cpu) String() string {
	if d.threads == 1 {
		return "cpu (1 thread)"
	}
	return fmt.Sprintf("cpu (%d threads)", d.threads)
}

func (d *cpu) IsGPU() bool { return false }

func (d *cpu) Fetch(...G.Value) error { return nil }

func (d *cpu) FetchRows(result G.Value, rows int) error {
	_, _, err := firstRows(result, rows)
	return err
}

func (d *cpu) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool != nil {
		d.pool.Close()
		d.pool = nil
	}
	return nil
}

func (d *cpu) load(p *plan) (executable, error) {
	if err := memory.CheckFits(p.arena.bytes); err != nil {
		return nil, fmt.Errorf("the computed values do not fit, so use smaller shapes: %w", err)
	}
	return &cpuExecutable{
		device:  d,
		plan:    p,
		arena:   memory.Dense[byte](p.arena.bytes),
		inputs:  map[*G.Node][]byte{},
		tasks:   make([][]work.Task, len(p.launches)),
		watches: make([]watch, len(p.launches)),
	}, nil
}

type cpuExecutable struct {
	device  *cpu
	plan    *plan
	arena   []byte
	inputs  map[*G.Node][]byte
	tasks   [][]work.Task // by launch; nil until the launch is bound to its memory
	watches []watch       // by launch
}

func (e *cpuExecutable) bind(input *G.Node, data []byte) {
	e.inputs[input] = data
	for i, l := range e.plan.launches {
		for _, v := range l.in {
			if v.array.input == input {
				e.tasks[i] = nil
			}
		}
		for _, a := range l.out {
			if a.input == input {
				e.tasks[i] = nil
			}
		}
	}
}

func (e *cpuExecutable) memoryOf(a *array) []byte {
	switch {
	case a.input != nil:
		return e.inputs[a.input]
	case a.constant != nil:
		return a.constant
	}
	return e.arena[e.plan.arena.slots[a].offset:][:a.bytes():a.bytes()]
}

// read also serves the strided inputs of a chain, which get all the memory from their first element on.
func (e *cpuExecutable) read(v Value) []byte {
	elementBytes := int(v.Dtype().Size())
	data := e.memoryOf(v.array)[v.offset*elementBytes:]
	if v.Contiguous() {
		n := v.Size() * elementBytes
		return data[:n:n]
	}
	return data
}

func (e *cpuExecutable) bindLaunch(l *launch) ([]work.Task, watch) {
	var args Args
	for _, v := range l.in {
		args.In = append(args.In, Buffer{e.read(v)})
	}
	for i, a := range l.out {
		if i < l.writes {
			args.State = append(args.State, Buffer{e.memoryOf(a)})
		} else {
			args.Out = append(args.Out, Buffer{e.memoryOf(a)})
		}
	}
	tasks, w := []work.Task{}, newWatch(l, args.In)
	for _, t := range l.kernel.CPU(args) {
		e.device.pool.Reserve(t.Scratch)
		tasks = append(tasks, work.Task(t))
	}
	return tasks, w
}

func (e *cpuExecutable) run(ctx context.Context, times int) error {
	return e.runSteps(ctx, times, 0, len(e.tasks))
}

func (e *cpuExecutable) step(i int) error { return e.runSteps(context.Background(), 1, i, i+1) }

func (e *cpuExecutable) runSteps(ctx context.Context, times, first, end int) (err error) {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	if e.device.pool == nil {
		return errClosed
	}

	var current *launch
	defer func() {
		if cause := recover(); cause != nil {
			failed, ok := cause.(error)
			if !ok {
				failed = fmt.Errorf("%v", cause)
			}
			err = fmt.Errorf("%s failed: %w", describe(current.node), failed)
		}
	}()
	for range times {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := first; i < end; i++ {
			if current = e.plan.launches[i]; e.tasks[i] == nil {
				e.tasks[i], e.watches[i] = e.bindLaunch(current)
			}
			if !e.holds(current.guard) {
				continue
			}
			e.watches[i].before()
			for j := range e.tasks[i] {
				e.device.pool.Run(&e.tasks[i][j])
			}
			if j := e.watches[i].changed(); j >= 0 {
				panic(wroteInputError(current, j))
			}
		}
	}
	return nil
}

func (e *cpuExecutable) holds(g guard) bool {
	return g.condition == nil || (e.memoryOf(g.condition)[g.offset] != 0) == g.branch
}

func (e *cpuExecutable) hostCosts() (costs []Cost) {
	for _, l := range e.plan.launches {
		if onHost(l.kernel) {
			bytes := l.out[0].bytes()
			costs = append(costs, l.hostCost(costTransfer, bytes, "the value leaves the program"), l.hostCost(costWait, bytes, "the program waits for the value"))
		}
	}
	return costs
}

func (e *cpuExecutable) launchCounts() []int           { return slices.Repeat([]int{1}, len(e.tasks)) }
func (e *cpuExecutable) peek(a *array) ([]byte, error) { return e.memoryOf(a), nil }
func (e *cpuExecutable) close() error                  { return nil }
