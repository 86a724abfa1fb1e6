package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"sync/atomic"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/track/internal/engine"
	"github.com/clew/clew/track/internal/lanes"
	"github.com/clew/clew/volume"
)

// A Propagator tracks streamlines both ways from seeds, a chunk of seeds at a time on each of its devices.
// It is for one goroutine and one sequence of seeds at a time, whose loop you may break out of. It allocates nothing for a
// seed or a chunk, except that a chunk that overflows the pool grows its buffer on the host.
type Propagator struct {
	shape    volume.Shape
	affine   volume.Affine
	grid     lanes.Grid
	sizes    sizes
	workers  []*engine.Worker // nil once closed
	devices  []graph.Device   // those that it made
	chunks   []*chunk
	group    *ranks.Group
	channels []ranks.Channel
	totals   Totals
	census   census
	selected int64 // the most to keep, or 0
	busy     atomic.Bool
}

// A Streamline is the backward half reversed, the seed, and the forward half.
type Streamline struct {
	Points [][3]float32 // (x, y, z) in RAS millimetres; valid until the next streamline
	Seed   int64        // the index of its seed
	Stops  [2]env.Cause // at the first point and at the last
}

// A Batch is the streamlines of a chunk of seeds, packed. Its slices are valid until the next batch.
type Batch struct {
	Points  [][3]float32   // (x, y, z) in RAS millimetres
	Offsets []int          // streamline i is Points[Offsets[i]:Offsets[i+1]]
	Seeds   []int64        // the index of each streamline's seed
	Stops   [][2]env.Cause // at its first point and at its last
}

// Len returns the number of streamlines.
func (b Batch) Len() int { return len(b.Seeds) }

// At returns a streamline, which shares the batch's points.
func (b Batch) At(i int) Streamline {
	return Streamline{b.Points[b.Offsets[i]:b.Offsets[i+1]:b.Offsets[i+1]], b.Seeds[i], b.Stops[i]}
}

// Totals count what has come of a sequence of seeds.
type Totals struct {
	Seeds       int64 // all that were read or, under PropagatorOptions.Select, needed
	Outside     int64 // seeds outside the image
	Streamlines int64 // those that were kept
	Points      int64 // in those
	TooShort    int64 // streamlines dropped for being one point, or under the minimum length
	TooLong     int64 // those that passed the maximum length: dropped, unless PropagatorOptions.KeepLong
	Rejected    int64 // those that PropagatorOptions.Include or Exclude dropped
}

// NewPropagator compiles a getter for each device, and takes all the device memory that tracking will need.
func NewPropagator(getter Getter, o PropagatorOptions) (*Propagator, error) {
	if getter == nil {
		return nil, errors.New("the getter is nil")
	}
	if err := o.Validate(); err != nil {
		return nil, err
	}
	shape, affine := getter.Grid()
	if err := affine.Validate(); err != nil {
		return nil, fmt.Errorf("the getter's grid: %w", err)
	}
	p := &Propagator{shape: shape, affine: affine, group: (*ranks.Group)(o.Group), census: newCensus(o), selected: o.Select}
	var d demands
	err := p.setUp(getter, o, &d)
	if d.sizes != nil {
		d.met = true
		if err = p.Close(); err == nil {
			err = p.setUp(getter, o, &d)
		}
	}
	s := p.sizes
	if err == nil && o.MinLengthMM > s.maxLengthMM {
		err = fmt.Errorf("the minimum length, %g mm, is over the default maximum, %g mm: raise that", o.MinLengthMM, s.maxLengthMM)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	if p.channels, err = p.meet(o.Seed); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	// Each device has a chunk to work on and one waiting, while the caller reads another.
	chunks := 2*len(p.workers) + 1
	if p.group.Rank() == 0 {
		chunks += len(p.channels)
	}
	for range chunks {
		p.chunks = append(p.chunks, &chunk{Chunk: p.workers[0].NewChunk(), done: make(chan error, 1)})
	}
	return p, nil
}

// setUp makes a worker for each device, at the sizes that the getter has demanded so far.
func (p *Propagator) setUp(getter Getter, o PropagatorOptions, d *demands) error {
	threads := cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	s := o.sizes(d.sizes, threads)
	p.sizes, p.grid = s, lanes.NewGrid(p.shape, p.affine, o.MinLengthMM, s.maxLengthMM, o.KeepLong)

	devices, regions := o.Devices, lanes.NewRegions(p.affine, o.Include, o.Exclude)
	if len(devices) == 0 {
		// Threads on separate chunks never wait for each other.
		count, each := threads, 1
		if s.sharedCPU {
			count, each = 1, threads
		}
		for range count {
			p.devices = append(p.devices, graph.NewCPU(each))
		}
		devices = p.devices
	}
	for _, device := range devices {
		w, err := engine.NewWorker(device, heard{getter, d}, p.grid, regions, engine.Sizes{Chunk: s.chunk, Lanes: s.lanes, Pool: s.pool, Burst: s.burst}, o.Seed)
		if err != nil {
			return err
		}
		p.workers = append(p.workers, w)
	}
	return nil
}

// Batches yields the streamlines of the seeds in seed order, packed, while the devices work on the seeds after them.
// A batch may be empty. Seeds are read on the caller's goroutine, and an error among them ends the sequence.
func (p *Propagator) Batches(ctx context.Context, seeds iter.Seq2[volume.World, error]) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		if err := p.run(ctx, seeds, yield); err != nil && err != errBreak {
			yield(Batch{}, err)
		}
	}
}

// Streamlines is Batches, one streamline at a time.
func (p *Propagator) Streamlines(ctx context.Context, seeds iter.Seq2[volume.World, error]) iter.Seq2[Streamline, error] {
	return func(yield func(Streamline, error) bool) {
		for batch, err := range p.Batches(ctx, seeds) {
			if err != nil {
				yield(Streamline{}, err)
				return
			}
			for i := range batch.Len() {
				if !yield(batch.At(i), nil) {
					return
				}
			}
		}
	}
}

// Totals returns the counts for the latest sequence of seeds, up to the end of the batch being read.
func (p *Propagator) Totals() Totals { return p.totals }

// Close releases the programs, and the devices that the Propagator made.
func (p *Propagator) Close() (err error) {
	if p.busy.Load() {
		return errors.New("the propagator is tracking: end the loop over its streamlines before closing it")
	}
	for _, w := range p.workers {
		err = errors.Join(err, w.Close())
	}
	for _, device := range p.devices {
		err = errors.Join(err, device.Close())
	}
	p.workers, p.devices, p.chunks = nil, nil, nil
	return err
}
