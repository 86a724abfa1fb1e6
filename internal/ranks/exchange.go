package ranks

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/clew/clew/internal/memory"
)

// The tags of messages.
const (
	watchTag = iota
	groupTag
	firstChannelTag
)

// Channels is the number of channels between two ranks. MPI promises tags up to 32767.
const Channels = 32767 - firstChannelTag

// maxPiece bounds the bytes of one request, whose count MPI takes as a C int.
const maxPiece = 1 << 30

// Sum adds data over the ranks, in place, and gives each the same bits.
func Sum[T float32 | float64](g *Group, data []T) error {
	if g == nil {
		return nil
	}
	for piece := range slices.Chunk(memory.As[byte](data), maxPiece) {
		// A rank has nothing else to do meanwhile, and a sleep would outlast most sums.
		if err := g.wait(g.transport.Sum(piece, int(unsafe.Sizeof(data[0]))), everyRank, 20*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// A Channel carries slices between this rank and another, in order. It is for one goroutine at each end.
type Channel struct {
	group     *Group
	peer, tag int
}

// Channel returns one of the [Channels] to a peer.
func (g *Group) Channel(peer, number int) Channel { return Channel{g, peer, firstChannelTag + number} }

// Send sends a slice of plain data, and may wait until the peer takes it.
func Send[T any](c Channel, data []T) error {
	if err := c.move(c.group.transport.Send, memory.As[byte]([]int64{int64(len(data))})); err != nil {
		return err
	}
	return c.move(c.group.transport.Send, memory.As[byte](data))
}

// Receive replaces a slice with the next that the peer sends, in the same memory if there is room.
func Receive[T any](c Channel, into *[]T) error {
	length := make([]int64, 1)
	if err := c.move(c.group.transport.Receive, memory.As[byte](length)); err != nil {
		return err
	}
	*into = slices.Grow((*into)[:0], int(length[0]))[:length[0]]
	return c.move(c.group.transport.Receive, memory.As[byte](*into))
}

func (c Channel) move(start func(peer, tag int, data []byte) Request, data []byte) error {
	for piece := range slices.Chunk(data, maxPiece) {
		if err := c.group.wait(start(c.peer, c.tag, piece), c.peer, 50*time.Microsecond); err != nil {
			return err
		}
	}
	return nil
}

// Gather returns every rank's value on rank 0, in order, and nil elsewhere. Values travel as JSON.
func Gather[T any](g *Group, value T) ([]T, error) {
	if g.Rank() > 0 {
		return nil, sendJSON(g, 0, value)
	}
	all := make([]T, g.Size())
	all[0] = value
	for rank := 1; rank < len(all); rank++ {
		if err := receiveJSON(g, rank, &all[rank]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Scatter returns on each rank what valueFor gives for it on rank 0. Values travel as JSON.
func Scatter[T any](g *Group, valueFor func(rank int) T) (value T, err error) {
	if g.Rank() > 0 {
		err = receiveJSON(g, 0, &value)
		return value, err
	}
	for rank := 1; rank < g.Size(); rank++ {
		if err := sendJSON(g, rank, valueFor(rank)); err != nil {
			return value, err
		}
	}
	return valueFor(0), nil
}

func sendJSON(g *Group, to int, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Send(Channel{g, to, groupTag}, text)
}

func receiveJSON(g *Group, from int, value any) error {
	var text []byte
	if err := Receive(Channel{g, from, groupTag}, &text); err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

const everyRank = -1

// wait polls a request, without pause at first, until it is done or the job is lost.
func (g *Group) wait(r Request, peer int, busy time.Duration) error {
	// A rank may leave as soon as its own part of an exchange is done, so the rest gets a little longer. That is
	// counted in pauses, which do not pass while the process is suspended.
	const pause, graceAfterFailure = time.Millisecond, 500 * time.Millisecond
	var sinceFailure, sinceLeaving time.Duration
	for begun := time.Now(); ; {
		switch done, err := r(); {
		case err != nil:
			return g.fail(err)
		case done:
			return nil
		case time.Since(begun) < busy:
			runtime.Gosched()
			continue
		}
		time.Sleep(pause)
		if err := g.Failure(); err != nil {
			if sinceFailure += pause; sinceFailure > graceAfterFailure {
				return err
			}
		} else if rank := g.absent(peer); rank >= 0 {
			if sinceLeaving += pause; sinceLeaving > g.patience {
				return g.fail(fmt.Errorf("rank %d has finished, and rank %d still waits for it: give every rank the same work", rank, g.Rank()))
			}
		}
	}
}

// absent returns a rank that an exchange with a peer needs and that has left, or -1.
func (g *Group) absent(peer int) int {
	for rank := range g.left {
		if (peer == rank || peer == everyRank) && g.left[rank].Load() {
			return rank
		}
	}
	return -1
}
