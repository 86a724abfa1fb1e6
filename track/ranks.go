package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/track/internal/engine"
	"github.com/clew/clew/track/internal/lanes"
)

// Rank 0 reads the seeds and keeps the chunks in order, and treats the other ranks' devices as more of its own.
// Each of those has two channels, so that one chunk travels while it tracks another.
const channelsPerWorker = 2

// meet learns what devices the other ranks have. It returns rank 0's channels to them, or another rank's to rank 0.
func (p *Propagator) meet(seed uint64) (channels []ranks.Channel, err error) {
	type offer struct {
		Channels, Chunk int
		Rules           string
	}
	mine := offer{min(channelsPerWorker*len(p.workers), ranks.Channels), p.sizes.chunk, fmt.Sprint(p.grid, seed)}
	offers, err := ranks.Gather(p.group, mine)
	if p.group.Rank() > 0 {
		for i := range mine.Channels {
			channels = append(channels, p.group.Channel(0, i))
		}
	}
	for rank := 1; rank < len(offers); rank++ {
		if offers[rank].Rules != mine.Rules {
			return nil, fmt.Errorf("rank %d has another grid, other limits of length or another seed than rank 0", rank)
		}
		p.sizes.chunk = min(p.sizes.chunk, offers[rank].Chunk)
		for i := range offers[rank].Channels {
			channels = append(channels, p.group.Channel(rank, i))
		}
	}
	return channels, err
}

// A courier moves the parts of a chunk over a channel, one way or the other, until one fails.
type courier struct {
	ranks.Channel
	sending bool
	err     error
}

func carry[T any](c *courier, part *[]T) {
	if c.err == nil && c.sending {
		c.err = ranks.Send(c.Channel, *part)
	} else if c.err == nil {
		c.err = ranks.Receive(c.Channel, part)
	}
}

// carrySeeds moves a chunk's seeds. A chunk of none ends the sequence.
func (c *chunk) carrySeeds(by *courier) error {
	carry(by, &c.Starts)
	carry(by, &c.Indices)
	carry(by, &c.Keys)
	return by.err
}

// carryOutcome moves a chunk's streamlines, or else the text of its error.
func (c *chunk) carryOutcome(by *courier, failure *[]byte) error {
	if carry(by, failure); len(*failure) > 0 {
		return by.err
	}
	counts := []lanes.Counts{c.Counts}
	carry(by, &counts)
	carry(by, &c.Offsets)
	carry(by, &c.Seeds)
	carry(by, &c.Stops)
	carry(by, &c.Points)
	c.Counts = counts[0]
	return by.err
}

// delegate has the rank at the end of a channel track chunks, until there are no more.
func delegate(ctx context.Context, channel ranks.Channel, todo <-chan *chunk) error {
	track := func(c *chunk) error {
		var failure []byte
		if len(c.Starts) == 0 || ctx.Err() != nil {
			c.Counts, c.Offsets = lanes.Counts{}, append(c.Offsets, 0)
			return ctx.Err()
		}
		if err := c.carrySeeds(&courier{Channel: channel, sending: true}); err != nil {
			return err
		}
		if err := c.carryOutcome(&courier{Channel: channel}, &failure); err != nil || len(failure) == 0 {
			return err
		}
		return errors.New(string(failure))
	}
	for c := range todo {
		c.done <- track(c)
	}
	return (&chunk{Chunk: new(engine.Chunk)}).carrySeeds(&courier{Channel: channel, sending: true})
}

// serve is a sequence on a rank other than 0: it passes rank 0's chunks to its own devices.
func (p *pipeline) serve() error {
	errs := make([]error, len(p.channels))
	var serving sync.WaitGroup
	for i, channel := range p.channels {
		serving.Go(func() { errs[i] = p.serveChannel(channel, p.chunks[i]) })
	}
	serving.Wait()
	return cmp.Or(errs...)
}

// serveChannel leaves it to rank 0 to end the sequence, also after an error of its own.
func (p *pipeline) serveChannel(channel ranks.Channel, c *chunk) (own error) {
	for {
		c.reset()
		if err := c.carrySeeds(&courier{Channel: channel}); err != nil || len(c.Starts) == 0 {
			return cmp.Or(own, err)
		}
		p.todo <- c
		var failure []byte
		if err := <-c.done; err != nil {
			own, failure = err, fmt.Appendf(nil, "rank %d: %v", p.group.Rank(), err)
		}
		if err := c.carryOutcome(&courier{Channel: channel, sending: true}, &failure); err != nil {
			return cmp.Or(own, err)
		}
	}
}
