package env

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A Batch is an Env's lanes as nodes of one graph. Step moves it on to the next version of their state.
type Batch struct{ nodes *nodes }

// Nodes puts the environment's state in a graph.
func (e *Env) Nodes(g *G.ExprGraph) (*Batch, error) {
	if g == nil {
		return nil, errors.New("the graph is nil")
	}
	n := e.newNodes(g)
	return &Batch{n}, n.Err()
}

// nodes builds the environment in one graph.
type nodes struct {
	*expr.Scope
	env    *Env
	tables map[string]expr.X

	now            episode // computed values, which are stored when a step or a reset is complete
	stored         episode // the latest versions of the state
	path, peaks    ops.Mask
	clock, endings expr.X
	writes         []*G.Node
}

func (e *Env) newNodes(g *G.ExprGraph) *nodes {
	n := &nodes{Scope: expr.In(g), env: e, tables: map[string]expr.X{}}
	for i, f := range n.stored.fields() {
		*f.x = n.State(f.name, e.episodes[i])
	}
	n.now = n.stored
	n.path, n.peaks = n.mask(e.path.State(g, pathMaskName)), n.mask(e.peaks.State(g, peakMaskName))
	n.clock = n.State("environment clock", &e.clock)
	n.endings = n.State("endings", e.endings)
	return n
}

func (n *nodes) mask(m ops.Mask, err error) ops.Mask {
	n.Check(err)
	return m
}

func (n *nodes) table(t table) expr.X {
	if _, ok := n.tables[t.name]; !ok {
		n.tables[t.name] = n.Input(t.name, t.rows)
	}
	return n.tables[t.name]
}

// vector returns a constant of int32.
func (n *nodes) vector(name string, values ...int) expr.X {
	data := make([]int32, len(values))
	for i, v := range values {
		data[i] = int32(v)
	}
	return n.table(newTable(name, data, len(data)))
}

// zeros returns a float32 0 for each lane.
func (n *nodes) zeros() expr.X { return n.Number(tensor.Float32, 0).Broadcast(n.env.lanes) }

// progress returns the distance of (N, 3) voxels from the end behind each lane's episode.
func (n *nodes) progress(e episode, voxels expr.X) expr.X {
	if n.env.cohort.fromStart == nil {
		return n.zeros()
	}
	from := func(v *ops.Volumes) expr.X { return n.Of(ops.Gather(v, e.caseIndex.Node, voxels.Node)) }
	return from(n.env.cohort.fromEnd).Where(e.reversed, from(n.env.cohort.fromStart))
}

// drawPath draws spheres around (N, L, 3) voxels in the lanes where a condition holds.
func (n *nodes) drawPath(e episode, voxels, where expr.X) {
	spheres := ops.Spheres{RadiusVox: n.env.geometry.PathRadiusVox, Region: n.env.cohort.seg}
	n.path = n.mask(ops.DrawSpheres(n.path, e.caseIndex.Node, voxels.Where(where.Expand(2), -1).Node, spheres))
}

// store writes the lanes' episodes and advances the clock.
func (n *nodes) store() {
	n.clock = n.clock.Assign(n.clock.Add(1))
	n.writes = []*G.Node{n.path.Node(), n.peaks.Node(), n.clock.Node, n.endings.Node}
	now := n.now.fields()
	for i, f := range n.stored.fields() {
		*f.x = f.x.Assign(*now[i].x)
		n.writes = append(n.writes, f.x.Node)
	}
}

// expect returns an error unless a caller's node has the dtype, and a row of the given shape for each lane.
func (n *nodes) expect(name string, node *G.Node, dtype tensor.Dtype, row ...int) error {
	shape := append(tensor.Shape{n.env.lanes}, row...)
	if node == nil {
		return fmt.Errorf("%s are nil", name)
	}
	if node.Dtype() != dtype || !slices.Equal(node.Shape(), shape) {
		return fmt.Errorf("%s are %v of shape %v, want %v of shape %v", name, node.Dtype(), node.Shape(), dtype, shape)
	}
	return nil
}
