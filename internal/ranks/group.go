package ranks

import (
	"cmp"
	"sync/atomic"
	"time"
)

// A Request is an exchange that has been started. Call it until it is done or fails, and leave its memory alone
// until then.
type Request func() (done bool, err error)

// A Transport starts exchanges, for any goroutine. Messages with one tag between two ranks arrive in order, and a
// receiver knows their size.
type Transport interface {
	Rank() int
	Size() int
	// Sum adds float32 or float64 elements over the ranks, in place. Every rank gets the same bits.
	Sum(data []byte, elementBytes int) Request
	Send(to, tag int, data []byte) Request
	Receive(from, tag int, data []byte) Request
	// Finish ends a job in which every rank has succeeded.
	Finish() error
}

// A Group is this rank's view of its job. A nil Group is a job of one process.
type Group struct {
	transport Transport
	patience  time.Duration // how long a rank may be silent
	place     Place

	failure atomic.Pointer[error] // the first that this rank has heard of
	left    []atomic.Bool         // by rank: it will make no further exchange
}

// Run calls job as one rank of a transport, and returns when the whole job is over. The error is job's own, or
// else that of another rank.
func Run(t Transport, patience time.Duration, job func(*Group) error) error {
	g := &Group{transport: t, patience: patience, left: make([]atomic.Bool, t.Size())}
	leaving, ended := make(chan error), make(chan error)
	go func() { ended <- newWatch(g).run(leaving) }()
	err := g.findPlace()
	if err == nil {
		err = job(g)
	}
	leaving <- err
	return cmp.Or(err, <-ended)
}

// Rank counts from 0.
func (g *Group) Rank() int {
	if g == nil {
		return 0
	}
	return g.transport.Rank()
}

// Size returns the number of ranks.
func (g *Group) Size() int {
	if g == nil {
		return 1
	}
	return g.transport.Size()
}

// fail records the job's failure, unless it has one, and returns that.
func (g *Group) fail(err error) error {
	g.failure.CompareAndSwap(nil, &err)
	return g.Failure()
}

// Failure returns why the job is lost, or nil if this rank knows of no reason.
func (g *Group) Failure() error {
	if g == nil {
		return nil
	}
	if err := g.failure.Load(); err != nil {
		return *err
	}
	return nil
}
