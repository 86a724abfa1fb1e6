package work

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// shareNanos is the least work worth sharing: below it, moving cache lines costs more than a worker saves.
	shareNanos = 8000
	// rangeNanos is the least work in one claimed range.
	rangeNanos = 2000
	// rangesPerWorker trades the cost of claiming against the wait for the last range.
	rangesPerWorker = 16
	// spins is how often an idle worker polls before it sleeps: a few hundred microseconds, which spans the
	// serial stretches of a program.
	spins = 1 << 19
	// yieldEvery is how often a polling goroutine lets others run.
	yieldEvery = 1 << 12
)

// A Pool runs one task at a time on its caller and its workers.
//
// Each thread starts on the same part of every task, so that from one task to the next it finds its rows of a
// batch in its own cache. It then takes what is left of the others' parts, from the far end. The caller waits
// only for ranges that a worker has claimed, so a worker that is asleep or descheduled delays nothing.
type Pool struct {
	scratch [][]float32
	parts   []part
	wake    []chan struct{}
	asleep  []atomic.Bool
	closed  atomic.Bool
	exited  sync.WaitGroup
	fault   atomic.Pointer[any]

	_       [linePair]byte
	task    *Task
	ranges  int
	running atomic.Int64 // ranges not yet reported finished
	_       [linePair]byte
}

// NewPool starts a pool of the given number of threads, the caller's included.
func NewPool(threads int) *Pool {
	threads = max(threads, 1)
	p := &Pool{
		scratch: make([][]float32, threads),
		parts:   make([]part, threads),
		wake:    make([]chan struct{}, threads),
		asleep:  make([]atomic.Bool, threads),
	}
	for id := 1; id < threads; id++ {
		p.wake[id] = make(chan struct{}, 1)
		p.exited.Go(func() { p.serve(id) })
	}
	return p
}

// Threads returns the number of threads, the caller's included.
func (p *Pool) Threads() int { return len(p.scratch) }

// Reserve makes every thread's scratch at least n values long, so that Run need not allocate.
func (p *Pool) Reserve(n int) {
	const line = 16
	for id, s := range p.scratch {
		if len(s) < n {
			s = make([]float32, n+2*line)
			skip := int(-uintptr(unsafe.Pointer(&s[0])) % (4 * line) / 4)
			p.scratch[id] = s[skip : skip+n]
		}
	}
}

// Run does every item of the task. A panic in any range is raised again here, once all ranges have ended.
func (p *Pool) Run(t *Task) {
	if t.Items == 0 {
		return
	}
	if len(p.scratch[0]) < t.Scratch {
		p.Reserve(t.Scratch)
	}
	nanos := t.Items * max(t.Cost, 1)
	if p.Threads() == 1 || t.Items == 1 || nanos < shareNanos {
		t.Run(p.scratch[0][:t.Scratch], 0, t.Items)
		return
	}

	p.task, p.ranges = t, min(t.Items, nanos/rangeNanos, rangesPerWorker*p.Threads())
	p.running.Store(int64(p.ranges))
	// Filling a part also publishes the task to whoever claims from it.
	for id, ranges := 0, p.ranges; id < len(p.parts); id++ {
		p.parts[id].fill(id*ranges/len(p.parts), (id+1)*ranges/len(p.parts))
	}
	p.wakeSleepers()
	p.drain(0)
	for i := 1; p.running.Load() > 0; i++ {
		if i%yieldEvery == 0 {
			runtime.Gosched()
		}
	}
	if fault := p.fault.Swap(nil); fault != nil {
		panic(*fault)
	}
}

// Close stops the workers. The pool must be idle.
func (p *Pool) Close() {
	p.closed.Store(true)
	p.wakeSleepers()
	p.exited.Wait()
}

func (p *Pool) wakeSleepers() {
	for id := 1; id < len(p.asleep); id++ {
		if p.asleep[id].Load() {
			select {
			case p.wake[id] <- struct{}{}:
			default:
			}
		}
	}
}

func (p *Pool) serve(id int) {
	for idle := 1; !p.closed.Load(); idle++ {
		switch {
		case !p.parts[id].empty():
			p.drain(id)
			idle = 0
		case idle >= spins:
			p.asleep[id].Store(true)
			if p.parts[id].empty() && !p.closed.Load() {
				<-p.wake[id]
			}
			p.asleep[id].Store(false)
			idle = 0
		case idle%yieldEvery == 0:
			runtime.Gosched()
		}
	}
}

// drain claims and runs ranges until none is left.
func (p *Pool) drain(id int) {
	done := 0
	for i := range p.parts {
		from, own := &p.parts[(id+i)%len(p.parts)], i == 0
		for first, end := from.claim(own); first < end; first, end = from.claim(own) {
			p.runRanges(id, first, end)
			done += end - first
		}
	}
	if done > 0 {
		p.running.Add(int64(-done))
	}
}

func (p *Pool) runRanges(id, first, end int) {
	defer func() {
		if cause := recover(); cause != nil {
			fault := cause
			p.fault.Store(&fault)
		}
	}()
	t := p.task
	t.Run(p.scratch[id][:t.Scratch], first*t.Items/p.ranges, end*t.Items/p.ranges)
}
