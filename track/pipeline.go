package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/clew/clew/track/internal/engine"
	"github.com/clew/clew/volume"
)

// A chunk is one on its way through a pipeline.
type chunk struct {
	*engine.Chunk
	outside int64 // seeds that were left out of it, being outside the image
	done    chan error
}

func (c *chunk) reset() {
	c.Reset()
	c.outside = 0
	select {
	case <-c.done: // from a sequence that ended early
	default:
	}
}

// errBreak says that the caller has left its loop, or has all that it selected.
var errBreak = errors.New("break")

// A pipeline takes one sequence of seeds through a Propagator's ring of chunks. Whichever device is free takes the
// next chunk, and the caller gets them in the order they were sent.
type pipeline struct {
	*Propagator
	yield           func(Batch, error) bool
	todo            chan *chunk
	sent, delivered int
	chunkSeeds      int
}

func (p *Propagator) run(ctx context.Context, seeds iter.Seq2[volume.World, error], yield func(Batch, error) bool) (err error) {
	switch {
	case ctx == nil || seeds == nil && p.group.Rank() == 0:
		return errors.New("the context or the sequence of seeds is nil")
	case len(p.workers) == 0:
		return errors.New("the propagator is closed")
	case p.busy.Swap(true):
		return errors.New("the propagator is already tracking: make another for a second sequence of seeds")
	}
	defer p.busy.Store(false)
	p.totals = Totals{}
	p.census.reset()
	for _, c := range p.chunks {
		c.reset()
	}

	ctx, cancel := context.WithCancel(ctx)
	line := &pipeline{Propagator: p, yield: yield, todo: make(chan *chunk, len(p.chunks)), chunkSeeds: p.sizes.chunk}
	var running errgroup.Group
	defer func() { err = cmp.Or(err, running.Wait()) }()
	defer close(line.todo)
	defer cancel()
	for _, w := range p.workers {
		running.Go(func() error {
			for c := range line.todo {
				c.done <- w.Track(ctx, c.Chunk)
			}
			return nil
		})
	}
	if p.group.Rank() > 0 {
		return line.serve()
	}
	for _, channel := range p.channels {
		running.Go(func() error { return delegate(ctx, channel, line.todo) })
	}
	return line.feed(ctx, seeds)
}

// maxOutside bounds a chunk whose seeds are outside the image, so that the caller still hears of progress.
const maxOutside = 1 << 20

func (p *pipeline) feed(ctx context.Context, seeds iter.Seq2[volume.World, error]) error {
	c, index := p.chunks[0], int64(0)
	for seed, err := range seeds {
		if err != nil {
			return fmt.Errorf("the seeds: %w", err)
		}
		v := p.affine.ToVoxel(seed)
		if point := [3]float32{float32(v[0]), float32(v[1]), float32(v[2])}; p.grid.Contains(point) {
			c.Starts, c.Indices, c.Keys = append(c.Starts, point), append(c.Indices, index), append(c.Keys, p.census.key(point, index))
		} else {
			c.outside++
		}
		if index++; len(c.Starts) < p.chunkSeeds && c.outside < maxOutside {
			continue
		}
		p.todo <- c
		if p.sent++; p.sent-p.delivered == len(p.chunks) {
			if err := p.deliver(ctx); err != nil {
				return err
			}
		}
		c = p.chunks[p.sent%len(p.chunks)]
	}
	if len(c.Starts) > 0 || c.outside > 0 {
		p.todo <- c
		p.sent++
	}
	for p.delivered < p.sent {
		if err := p.deliver(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// deliver waits for the oldest chunk, yields it, and leaves it empty.
func (p *pipeline) deliver(ctx context.Context) error {
	c := p.chunks[p.delivered%len(p.chunks)]
	if err := <-c.done; err != nil {
		return err
	}
	wanted := p.selected - p.totals.Streamlines
	isLast := p.selected > 0 && c.Counts.Streamlines >= wanted
	if isLast {
		if err := p.cut(c, int(wanted)); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	p.delivered++
	t := &p.totals
	t.Seeds += int64(len(c.Starts)) + c.outside
	t.Outside += c.outside
	t.Streamlines += c.Counts.Streamlines
	t.Points += c.Counts.Points
	t.TooShort += c.Counts.TooShort
	t.TooLong += c.Counts.TooLong
	t.Rejected += c.Counts.Rejected
	if c.Counts.Pooled > 0 {
		// An overflow doubles a chunk's cost, so aim the next at three quarters of the pool.
		fits := int64(len(c.Starts)) * int64(p.sizes.pool) * 3 / 4 / c.Counts.Pooled
		p.chunkSeeds = int(min(max(fits, 1), int64(p.sizes.chunk)))
	}
	if !p.yield(Batch(c.Batch), nil) || isLast {
		return errBreak
	}
	c.reset()
	return nil
}

// cut leaves a chunk its first streamlines. It tracks their seeds again, so that the counts do not depend on where the chunk ended.
func (p *pipeline) cut(c *chunk, streamlines int) error {
	last := c.Seeds[streamlines-1]
	seeds := slices.Index(c.Indices, last) + 1
	c.Reset()
	c.Starts, c.Indices, c.Keys, c.outside = c.Starts[:seeds], c.Indices[:seeds], c.Keys[:seeds], last+1-p.totals.Seeds-int64(seeds)
	p.todo <- c
	if err := <-c.done; err != nil {
		return err
	}
	points := c.Offsets[streamlines]
	c.Batch = engine.Batch{Points: c.Points[:points], Offsets: c.Offsets[:streamlines+1], Seeds: c.Seeds[:streamlines], Stops: c.Stops[:streamlines]}
	c.Counts.Streamlines, c.Counts.Points = int64(streamlines), int64(points)
	return nil
}
