package cpu

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/graph/internal/plan"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/work"
)

type device struct {
	mu      sync.Mutex
	threads int
	pool    *work.Pool // nil once closed
}

// New returns a device whose pool of workers lives until Close. Below 1, threads is one for each processor.
func New(threads int) plan.Device {
	if threads < 1 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &device{threads: threads, pool: work.NewPool(threads)}
}

func (d *device) String() string {
	if d.threads == 1 {
		return "cpu (1 thread)"
	}
	return fmt.Sprintf("cpu (%d threads)", d.threads)
}

func (d *device) IsGPU() bool { return false }

func (d *device) Fetch(...G.Value) error { return nil }

func (d *device) FetchRows(result G.Value, rows int) error {
	_, _, err := plan.FirstRows(result, rows)
	return err
}

func (d *device) FetchParts(value G.Value, parts ...[2]int) error {
	_, err := plan.WithParts(value, parts)
	return err
}

func (d *device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pool != nil {
		d.pool.Close()
		d.pool = nil
	}
	return nil
}

func (d *device) Load(p *plan.Plan) (plan.Executable, error) {
	if err := memory.CheckFits(p.Arena.Bytes); err != nil {
		return nil, fmt.Errorf("the computed values do not fit, so use smaller shapes: %w", err)
	}
	return &executable{
		device:  d,
		plan:    p,
		arena:   memory.Dense[byte](p.Arena.Bytes),
		inputs:  map[*G.Node][]byte{},
		tasks:   make([][]work.Task, len(p.Launches)),
		watches: make([]watch, len(p.Launches)),
		groups:  make([]*work.Task, len(p.Launches)),
	}, nil
}

type executable struct {
	device  *device
	plan    *plan.Plan
	arena   []byte
	inputs  map[*G.Node][]byte
	tasks   [][]work.Task // by launch; nil until the launch is bound to its memory
	watches []watch       // by launch
	groups  []*work.Task  // by a group's first launch; nil until all of it is bound
}

func (e *executable) Bind(input *G.Node, data []byte) {
	e.inputs[input] = data
	clear(e.groups)
	for i, l := range e.plan.Launches {
		for _, v := range l.In {
			if v.Array.Input == input {
				e.tasks[i] = nil
			}
		}
		for _, a := range l.Out {
			if a.Input == input {
				e.tasks[i] = nil
			}
		}
	}
}

func (e *executable) memoryOf(a *plan.Array) []byte {
	switch {
	case a.Input != nil:
		return e.inputs[a.Input]
	case a.Constant != nil:
		return a.Constant
	}
	return e.arena[e.plan.Arena.Slots[a].Offset:][:a.Bytes():a.Bytes()]
}

// Read also serves the strided inputs of a chain, which get all the memory from their first element on.
func (e *executable) Read(v plan.Value) []byte {
	elementBytes := int(v.Dtype().Size())
	data := e.memoryOf(v.Array)[v.Offset*elementBytes:]
	if v.Contiguous() {
		n := v.Size() * elementBytes
		return data[:n:n]
	}
	return data
}

func (e *executable) bindLaunch(l *plan.Launch) ([]work.Task, watch) {
	args := Args{Threads: e.device.threads}
	for _, v := range l.In {
		args.In = append(args.In, e.Read(v))
	}
	for i, a := range l.Out {
		if i < l.Writes {
			args.State = append(args.State, e.memoryOf(a))
		} else {
			args.Out = append(args.Out, e.memoryOf(a))
		}
	}
	tasks := []work.Task{} // nil would mean unbound
	if c, ok := l.Kernel.(*plan.Chain); ok && l.Group != nil {
		tasks = (*chain)(c).tasksBy(c.Size/l.Group.Rows, args)
	} else {
		tasks = append(tasks, kernelFor(l.Kernel).Tasks(args)...)
	}
	for _, t := range tasks {
		e.device.pool.Reserve(t.Scratch)
	}
	return tasks, newWatch(l, args.In)
}

func (e *executable) Run(ctx context.Context, times int) error {
	return e.runSteps(ctx, times, 0, len(e.tasks))
}

func (e *executable) Step(i int) error { return e.runSteps(context.Background(), 1, i, i+1) }

func (e *executable) runSteps(ctx context.Context, times, first, end int) (err error) {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	if e.device.pool == nil {
		return plan.ErrClosed
	}

	var current *plan.Launch
	defer func() {
		if cause := recover(); cause != nil {
			if member, ok := cause.(memberPanic); ok {
				current, cause = member.launch, member.cause
			}
			failed, ok := cause.(error)
			if !ok {
				failed = fmt.Errorf("%v", cause)
			}
			err = fmt.Errorf("%s failed: %w", node.Describe(current.Node), failed)
		}
	}()
	bind := func(i int) {
		if current = e.plan.Launches[i]; e.tasks[i] == nil {
			e.tasks[i], e.watches[i] = e.bindLaunch(current)
		}
	}
	for range times {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := first; i < end; i++ {
			if g := e.plan.Launches[i].Group; g.Within(first, end) {
				if e.groups[i] == nil {
					for j := g.First; j < g.End; j++ {
						bind(j)
					}
					e.groups[i] = e.groupTask(g)
				}
				e.device.pool.Run(e.groups[i])
				i = g.End - 1
				continue
			}
			if bind(i); !e.holds(current.Guard) {
				continue
			}
			e.watches[i].before()
			for j := range e.tasks[i] {
				e.device.pool.Run(&e.tasks[i][j])
			}
			if j := e.watches[i].changed(); j >= 0 {
				panic(plan.WroteInputError(current, j))
			}
		}
	}
	return nil
}

func (e *executable) holds(g plan.Guard) bool {
	return g.Condition == nil || (e.memoryOf(g.Condition)[g.Offset] != 0) == g.Branch
}

func (e *executable) HostCosts() (costs []plan.Cost) {
	for _, l := range e.plan.Launches {
		if plan.OnHost(l.Kernel) {
			bytes := l.Out[0].Bytes()
			costs = append(costs, l.HostCost(plan.Transfer, bytes, "the value leaves the program"), l.HostCost(plan.Wait, bytes, "the program waits for the value"))
		}
	}
	return costs
}

func (e *executable) LaunchCounts() []int { return slices.Repeat([]int{1}, len(e.tasks)) }

func (e *executable) Peek(a *plan.Array) ([]byte, error) { return e.memoryOf(a), nil }

func (e *executable) Close() error { return nil }
