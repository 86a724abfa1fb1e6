package track

import (
	"context"
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/track/internal/lanes"
)

// A worker tracks chunks on one device.
type worker struct {
	device  graph.Device
	state   *lanes.State
	burst   int
	demands *demands

	seeds   [][3]float32
	indices []int64
	window  G.I64

	begin, step, index, replay, pack *graph.Program
	records, points                  *G.Node // the results of index and of pack
	closers                          []func() error
}

func (w *worker) compile(g *G.ExprGraph, outputs ...*G.Node) (*graph.Program, error) {
	program, err := graph.Compile(g, graph.On(w.device), graph.Only(outputs...), graph.Resident())
	if err == nil {
		w.closers = append(w.closers, program.Close)
	}
	return program, err
}

func (w *worker) setUp(getter Getter, grid lanes.Grid, s sizes, seed uint64) error {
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
	w.load(&chunk{})
	for _, program := range []*graph.Program{w.begin, w.step, w.index, w.replay, w.pack} {
		if err := program.RunAll(); err != nil {
			return err
		}
	}
	_, err := w.state.Counts(w.device)
	return err
}

func (w *worker) compileOp(build func(*G.ExprGraph, lanes.Nodes) (*G.Node, error)) (*graph.Program, *G.Node, error) {
	g := G.NewGraph()
	node, err := build(g, w.state.In(g))
	if err != nil {
		return nil, nil, err
	}
	program, err := w.compile(g, node)
	return program, node, err
}

func (w *worker) compileBegin(getter Getter, s sizes) error {
	g := G.NewGraph()
	defer w.demands.listen(g)()
	w.seeds, w.indices = make([][3]float32, s.chunk), make([]int64, s.chunk)
	points := graph.Input(g, "seeds", tensor.New(tensor.WithShape(s.chunk, 3), tensor.WithBacking(memory.As[float32](w.seeds))))
	indices := graph.Input(g, "seed indices", tensor.New(tensor.WithShape(s.chunk), tensor.WithBacking(w.indices)))
	b, err := getter.Begin(Seeds{Device: w.device, Points: points, Indices: indices})
	w.closers = append(w.closers, b.Close)
	switch {
	case err != nil:
		return err
	case b.Directions == nil || b.Counts == nil:
		return errors.New("it must give Directions and Counts")
	case b.Directions.Dims() != 3 || b.Directions.Shape()[1] > lanes.MaxBranches:
		return fmt.Errorf("the shape of Directions is %v, want (%d, K, 3) with K up to %d", b.Directions.Shape(), s.chunk, lanes.MaxBranches)
	}
	rows := s.chunk * b.Directions.Shape()[1]
	if w.state, err = lanes.NewState(rows, min(s.lanes, rows), s.pool); err != nil {
		return err
	}
	write, err := w.state.In(g).Begin(points, indices, b.Directions, b.Counts)
	if err == nil {
		w.begin, err = w.compile(g, write)
	}
	return err
}

func (w *worker) compileStep(getter Getter, grid lanes.Grid, seed uint64) error {
	g := G.NewGraph()
	defer w.demands.listen(g)()
	state := w.state.In(g)
	v, err := state.View()
	if err != nil {
		return err
	}
	a, err := getter.Advance(Lanes{
		Device: w.device, Points: v.Points, Headings: v.Headings, Active: v.Active, Fresh: v.Fresh, Backward: v.Backward,
		Steps: v.Steps, Kept: v.Kept, Random: func(n int) (*G.Node, error) { return state.Random(seed, n) },
	})
	w.closers = append(w.closers, a.Close)
	switch {
	case err != nil:
		return err
	case a.Points == nil || a.Headings == nil || a.Stop == nil:
		return errors.New("it must give Points, Headings and Stop")
	}
	write, err := state.Step(grid, a.Points, a.Headings, a.Stop, a.Tentative)
	if err == nil {
		w.step, err = w.compile(g, append(slices.Clone(a.Writes), write)...)
	}
	return err
}

func (w *worker) load(c *chunk) {
	copy(w.seeds, c.seeds)
	for i := copy(w.indices, c.indices); i < len(w.indices); i++ {
		w.indices[i] = -1
	}
}

// track fills in a chunk's results.
func (w *worker) track(ctx context.Context, c *chunk) error {
	w.load(c)
	if err := w.pass(ctx, w.begin); err != nil {
		return err
	}
	if err := w.index.Run(ctx, 1); err != nil {
		return err
	}
	var err error
	if c.counts, err = w.state.Counts(w.device); err != nil {
		return err
	}
	if err := w.device.FetchRows(w.records.Value(), int(c.counts.Streamlines)); err != nil {
		return err
	}
	for _, r := range memory.As[lanes.Record](w.records.Value().(*tensor.Dense).Int32s())[:c.counts.Streamlines] {
		c.Offsets, c.Seeds = append(c.Offsets, int(r.Offset)), append(c.Seeds, r.Index)
		c.Stops = append(c.Stops, [2]Stop{Stop(r.Stops[0]), Stop(r.Stops[1])})
	}
	c.Offsets = append(c.Offsets, int(c.counts.Points))
	return w.fetchPoints(ctx, c)
}

func (w *worker) fetchPoints(ctx context.Context, c *chunk) error {
	total := int(c.counts.Points)
	if total > cap(c.Points) {
		if err := memory.CheckFits(12 * total); err != nil {
			return fmt.Errorf("a chunk made %d points, so use a smaller chunk or maximum length: %w", total, err)
		}
	}
	for c.Points = slices.Grow(c.Points, total); len(c.Points) < total; {
		if c.counts.Pooled > int64(w.state.Pool) {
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
func (w *worker) pass(ctx context.Context, start *graph.Program) error {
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

func (w *worker) close() (err error) {
	for _, release := range slices.Backward(w.closers) {
		if release != nil {
			err = errors.Join(err, release())
		}
	}
	return err
}
