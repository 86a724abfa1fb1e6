package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/track/internal/lanes"
)

// Sizes are what a Worker plans its memory for.
type Sizes struct {
	Chunk, Lanes, Pool int // seeds, streamlines under way, and points
	Burst              int // steps between two looks at whether a chunk is done
}

// A Worker tracks chunks on one device.
type Worker struct {
	device  graph.Device
	state   *lanes.State
	burst   int
	regions lanes.Regions

	seeds         [][3]float32
	indices, keys []int64
	window        G.I64

	begin, step, index, replay, pack *graph.Program
	records, points                  *G.Node // the results of index and of pack
	closers                          []func() error
}

// NewWorker compiles a getter, and takes all the device memory that tracking will need. The seed keys Lanes.Random.
func NewWorker(device graph.Device, getter Getter, grid lanes.Grid, regions lanes.Regions, s Sizes, seed uint64) (*Worker, error) {
	w := &Worker{device: device, burst: s.Burst, regions: regions}
	if err := w.setUp(getter, grid, s, seed); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// NewChunk returns an empty chunk with room for all that the worker makes of one.
func (w *Worker) NewChunk() *Chunk {
	seeds, rows := len(w.seeds), w.state.Rows
	return &Chunk{
		Starts: make([][3]float32, 0, seeds), Indices: make([]int64, 0, seeds), Keys: make([]int64, 0, seeds),
		Batch: Batch{make([][3]float32, 0, w.state.Pool), make([]int, 0, rows+1), make([]int64, 0, rows), make([][2]env.Cause, 0, rows)},
	}
}

func (w *Worker) compile(g *G.ExprGraph, outputs ...*G.Node) (*graph.Program, error) {
	program, err := graph.Compile(g, graph.On(w.device), graph.Only(outputs...), graph.Resident())
	if err == nil {
		w.closers = append(w.closers, program.Close)
	}
	return program, err
}

func (w *Worker) setUp(getter Getter, grid lanes.Grid, s Sizes, seed uint64) error {
	if err := w.compileBegin(getter, s); err != nil {
		return fmt.Errorf("the getter's Begin: %w", err)
	}
	if err := w.compileStep(getter, grid, seed); err != nil {
		return fmt.Errorf("the getter's Advance: %w", err)
	}
	var errs [3]error
	w.index, w.records, errs[0] = w.compileOp(func(_ *G.ExprGraph, n lanes.Nodes) (*G.Node, error) { return n.Index() })
	w.pack, w.points, errs[1] = w.compileOp(func(_ *G.ExprGraph, n lanes.Nodes) (*G.Node, error) { return n.Pack(grid) })
	w.replay, _, errs[2] = w.compileOp(func(g *G.ExprGraph, n lanes.Nodes) (*G.Node, error) {
		return n.Replay(graph.Input(g, "window", &w.window))
	})
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	// A program takes its memory on its first run, and a GPU on its first download, so go through a chunk of no seeds.
	w.load(&Chunk{})
	for _, program := range []*graph.Program{w.begin, w.step, w.index, w.replay, w.pack} {
		if err := program.RunAll(); err != nil {
			return err
		}
	}
	_, err := w.state.Counts(w.device)
	return err
}

func (w *Worker) compileOp(build func(*G.ExprGraph, lanes.Nodes) (*G.Node, error)) (*graph.Program, *G.Node, error) {
	g := G.NewGraph()
	node, err := build(g, w.state.In(g))
	if err != nil {
		return nil, nil, err
	}
	program, err := w.compile(g, node)
	return program, node, err
}

func (w *Worker) compileBegin(getter Getter, s Sizes) error {
	g := G.NewGraph()
	w.seeds, w.indices, w.keys = make([][3]float32, s.Chunk), make([]int64, s.Chunk), make([]int64, s.Chunk)
	points := graph.Input(g, "seeds", tensor.New(tensor.WithShape(s.Chunk, 3), tensor.WithBacking(memory.As[float32](w.seeds))))
	indices := graph.Input(g, "seed indices", tensor.New(tensor.WithShape(s.Chunk), tensor.WithBacking(w.indices)))
	b, err := getter.Begin(Seeds{Device: w.device, Points: points, Indices: indices})
	w.closers = append(w.closers, b.Close)
	switch {
	case err != nil:
		return err
	case b.Directions == nil || b.Counts == nil:
		return errors.New("it must give Directions and Counts")
	case b.Directions.Dims() != 3 || b.Directions.Shape()[1] > lanes.MaxBranches:
		return fmt.Errorf("the shape of Directions is %v, want (%d, K, 3) with K up to %d", b.Directions.Shape(), s.Chunk, lanes.MaxBranches)
	}
	rows := s.Chunk * b.Directions.Shape()[1]
	if w.state, err = lanes.NewState(rows, min(s.Lanes, rows), s.Pool); err != nil {
		return err
	}
	keys := graph.Input(g, "seed keys", tensor.New(tensor.WithShape(s.Chunk), tensor.WithBacking(w.keys)))
	write, err := w.state.In(g).Begin(points, indices, keys, b.Directions, b.Counts)
	if err == nil {
		w.begin, err = w.compile(g, write)
	}
	return err
}

func (w *Worker) compileStep(getter Getter, grid lanes.Grid, seed uint64) error {
	g := G.NewGraph()
	state := w.state.In(g)
	v, err := state.View()
	if err != nil {
		return err
	}
	a, err := getter.Advance(Lanes{
		Device: w.device, Points: v.Points, Headings: v.Headings, Active: v.Active, Fresh: v.Fresh, Backward: v.Backward,
		Steps: v.Steps, Kept: v.Kept, Seed: v.Seed, Branch: v.Branch,
		Random: func(n int) (*G.Node, error) { return state.Random(seed, n) },
	})
	w.closers = append(w.closers, a.Close)
	switch {
	case err != nil:
		return err
	case a.Points == nil || a.Headings == nil || a.Stop == nil:
		return errors.New("it must give Points, Headings and Stop")
	case a.Retracts && a.Tentative != nil:
		return errors.New("it may give Tentative or Retracts, and not both")
	}
	write, err := state.Step(grid, w.regions, a.Points, a.Headings, a.Stop, a.Tentative, a.Retracts)
	if err == nil {
		w.step, err = w.compile(g, append(slices.Clone(a.Writes), write)...)
	}
	return err
}

func (w *Worker) load(c *Chunk) {
	copy(w.seeds, c.Starts)
	copy(w.keys, c.Keys)
	for i := copy(w.indices, c.Indices); i < len(w.indices); i++ {
		w.indices[i] = -1
	}
}

// Track fills in a chunk's results.
func (w *Worker) Track(ctx context.Context, c *Chunk) error {
	w.load(c)
	if err := w.pass(ctx, w.begin); err != nil {
		return err
	}
	if err := w.index.Run(ctx, 1); err != nil {
		return err
	}
	var err error
	if c.Counts, err = w.state.Counts(w.device); err != nil {
		return err
	}
	if err := w.device.FetchRows(w.records.Value(), int(c.Counts.Streamlines)); err != nil {
		return err
	}
	for _, r := range memory.As[lanes.Record](w.records.Value().(*tensor.Dense).Int32s())[:c.Counts.Streamlines] {
		c.Offsets, c.Seeds = append(c.Offsets, int(r.Offset)), append(c.Seeds, r.Index)
		c.Stops = append(c.Stops, [2]env.Cause{env.Cause(r.Stops[0]), env.Cause(r.Stops[1])})
	}
	c.Offsets = append(c.Offsets, int(c.Counts.Points))
	return w.fetchPoints(ctx, c)
}

func (w *Worker) fetchPoints(ctx context.Context, c *Chunk) error {
	total := int(c.Counts.Points)
	if total > cap(c.Points) {
		if err := memory.CheckFits(12 * total); err != nil {
			return fmt.Errorf("a chunk made %d points, so use a smaller chunk or maximum length: %w", total, err)
		}
	}
	for c.Points = slices.Grow(c.Points, total); len(c.Points) < total; {
		if c.Counts.Pooled > int64(w.state.Pool) {
			w.window = G.I64(len(c.Points))
			if err := w.pass(ctx, w.replay); err != nil {
				return err
			}
		}
		if err := w.pack.Run(ctx, 1); err != nil {
			return err
		}
		n := min(total-len(c.Points), w.state.Pool)
		if err := w.device.FetchRows(w.points.Value(), n); err != nil {
			return err
		}
		c.Points = append(c.Points, memory.As[[3]float32](w.points.Value().(*tensor.Dense).Float32s())[:n]...)
	}
	return nil
}

// pass runs a program that starts the table off, and then steps until every row is done.
func (w *Worker) pass(ctx context.Context, start *graph.Program) error {
	if err := start.Run(ctx, 1); err != nil {
		return err
	}
	for {
		if err := w.step.Run(ctx, w.burst); err != nil {
			return err
		}
		if counts, err := w.state.Counts(w.device); err != nil || counts.Finished == counts.Rows {
			return err
		}
	}
}

// Close releases the programs, and what the getter made for them.
func (w *Worker) Close() (err error) {
	for _, release := range slices.Backward(w.closers) {
		if release != nil {
			err = errors.Join(err, release())
		}
	}
	return err
}
