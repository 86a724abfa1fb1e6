package ranks

import (
	"encoding/json"
	"slices"
	"time"
	"unsafe"

	"github.com/clew/clew/internal/memory"
)

// The tags of messages. A channel has two: its own, and the next, for the receiver's word that it is ready.
const (
	watchTag        = 0
	groupTag        = 1
	firstChannelTag = 3
)

// Channels is the number of channels between two ranks. MPI promises tags up to 32767.
const Channels = (32768 - firstChannelTag) / 2

const (
	// smallBytes is what MPI moves in a poll or two. More moves only while both ends poll, so they meet first.
	smallBytes = 4096
	// maxPiece bounds the bytes of one request, whose count MPI takes as a C int.
	maxPiece = 1 << 30
)

// Sum adds data over the ranks, in place, and gives each the same bits.
func Sum[T float32 | float64](g *Group, data []T) error {
	if g == nil {
		return nil
	}
	// A rank has nothing else to do meanwhile, and a sleep would outlast most waits for the slowest rank.
	busy, bytes := 20*time.Millisecond, memory.As[byte](data)
	if len(bytes) > smallBytes {
		if err := g.wait(g.transport.Sum(memory.Zeros[byte](4), 4), everyRank, busy); err != nil {
			return err
		}
		busy = untilDone
	}
	for piece := range slices.Chunk(bytes, maxPiece) {
		if err := g.wait(g.transport.Sum(piece, int(unsafe.Sizeof(data[0]))), everyRank, busy); err != nil {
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
func (g *Group) Channel(peer, number int) Channel {
	return Channel{g, peer, firstChannelTag + 2*number}
}

// Send sends a slice of plain data, and may wait until the peer takes it.
func Send[T any](c Channel, data []T) error {
	t := c.group.transport
	if err := c.move(t.Send, t.Receive, memory.As[byte]([]int64{int64(len(data))})); err != nil {
		return err
	}
	return c.move(t.Send, t.Receive, memory.As[byte](data))
}

// Receive replaces a slice with the next that the peer sends, in the same memory if there is room.
func Receive[T any](c Channel, into *[]T) error {
	t, length := c.group.transport, make([]int64, 1)
	if err := c.move(t.Receive, t.Send, memory.As[byte](length)); err != nil {
		return err
	}
	*into = slices.Grow((*into)[:0], int(length[0]))[:length[0]]
	return c.move(t.Receive, t.Send, memory.As[byte](*into))
}

// move is either end of a message, which goes forth. If it is large, a byte comes back first.
func (c Channel) move(forth, back func(peer, tag int, data []byte) Request, data []byte) error {
	// This outlasts the peer's sleep, so that in a run of messages neither end sleeps again.
	busy := 2 * pause
	if len(data) > smallBytes {
		if err := c.group.wait(back(c.peer, c.tag+1, make([]byte, 1)), c.peer, busy); err != nil {
			return err
		}
		busy = untilDone
	}
	for piece := range slices.Chunk(data, maxPiece) {
		if err := c.group.wait(forth(c.peer, c.tag, piece), c.peer, busy); err != nil {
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
