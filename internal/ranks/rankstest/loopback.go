package rankstest

import (
	"fmt"
	"slices"
	"sync"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/ranks"
)

// Loopback returns the transports of a job whose ranks are goroutines. Like MPI, it completes the sending of a large
// message only when that is received.
func Loopback(size int) []ranks.Transport {
	n := &network{size: size, queues: map[route][]*message{}}
	ends := make([]ranks.Transport, size)
	for rank := range ends {
		ends[rank] = &end{network: n, rank: rank}
	}
	return ends
}

const eagerBytes = 4096

type network struct {
	mu     sync.Mutex
	size   int
	queues map[route][]*message
}

type route struct{ from, to, tag int }

type message struct {
	data  []byte
	taken bool
}

type end struct {
	*network
	rank int
}

func (e *end) Rank() int     { return e.rank }
func (e *end) Size() int     { return e.size }
func (e *end) Finish() error { return nil }

func (e *end) Send(to, tag int, data []byte) ranks.Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	r, m := route{e.rank, to, tag}, &message{data: slices.Clone(data)}
	e.queues[r] = append(e.queues[r], m)
	return func() (bool, error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		return m.taken || len(data) <= eagerBytes, nil
	}
}

func (e *end) Receive(from, tag int, data []byte) ranks.Request {
	r := route{from, e.rank, tag}
	return func() (bool, error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		if len(e.queues[r]) == 0 {
			return false, nil
		}
		m := e.queues[r][0]
		if len(m.data) != len(data) {
			return false, fmt.Errorf("rank %d sent %d bytes, and rank %d expects %d", from, len(m.data), e.rank, len(data))
		}
		copy(data, m.data)
		m.taken, e.queues[r] = true, e.queues[r][1:]
		return true, nil
	}
}

// Sum sends the data to every rank, and adds what comes in the order of the ranks.
func (e *end) Sum(data []byte, elementBytes int) ranks.Request {
	const tag = -1
	for to := range e.size {
		e.Send(to, tag, data)
	}
	clear(data)
	from, part := 0, memory.Zeros[byte](len(data))
	return func() (bool, error) {
		for ; from < e.size; from++ {
			if done, err := e.Receive(from, tag, part)(); !done {
				return false, err
			}
			if elementBytes == 4 {
				add[float32](data, part)
			} else {
				add[float64](data, part)
			}
		}
		return true, nil
	}
}

func add[T float32 | float64](sum, part []byte) {
	sums := memory.As[T](sum)
	for i, x := range memory.As[T](part) {
		sums[i] += x
	}
}
