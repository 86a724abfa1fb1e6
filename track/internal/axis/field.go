package axis

import (
	"context"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

// The network sees at most widestWindow voxels a side at once. Windows overlap by twice rimVox, and fade into each other.
const widestWindow, rimVox = 128, 12

// A Field is what the network makes of a grid.
type Field struct {
	Shape     volume.Shape
	Closeness []float32
	// Headings and LogRadii are for the grid's cells. The radius is in units of TypicalRadiusVox.
	Headings [len(HeadingAxes)][]float32
	LogRadii []float32
}

func newField(shape volume.Shape) *Field {
	cells := Cells(shape).Len()
	f := &Field{Shape: shape, Closeness: make([]float32, shape.Len()), LogRadii: make([]float32, cells)}
	for k := range f.Headings {
		f.Headings[k] = make([]float32, cells)
	}
	return f
}

func (f *Field) arrays() [][]float32 { return append(f.Headings[:], f.Closeness, f.LogRadii) }

// Mean returns the mean of fields of one grid.
func Mean(fields ...*Field) *Field {
	mean := newField(fields[0].Shape)
	for _, f := range fields {
		from := f.arrays()
		for k, sums := range mean.arrays() {
			for i, x := range from[k] {
				sums[i] += x / float32(len(fields))
			}
		}
	}
	return mean
}

// Fields returns a field for each way of flipping the input, whose sides must be even. They differ where the network is unsure.
func (n *Network) Fields(ctx context.Context, device graph.Device, in *Input, flips ...[3]bool) ([]*Field, error) {
	var origins [3][]int
	w := Window{Axes: [3]int{0, 1, 2}}
	for a, side := range in.Shape {
		w.Shape[a], origins[a] = windowsAlong(side)
	}
	s, seen := expr.In(G.NewGraph()), make([]float32, Inputs*w.Shape.Len())
	y, _ := n.Apply(s, s.Input("input", tensor.New(tensor.WithShape(1, Inputs, w.Shape[0], w.Shape[1], w.Shape[2]), tensor.WithBacking(seen))))
	if err := s.Err(); err != nil {
		return nil, err
	}
	program, err := graph.Compile(s.Graph, graph.On(device), graph.Only(y.Node))
	if err != nil {
		return nil, err
	}
	defer program.Close()

	var fields []*Field
	lattice := volume.Shape{len(origins[0]), len(origins[1]), len(origins[2])}
	for _, w.Flips = range flips {
		f, weights := newField(in.Shape), make([]float32, Cells(in.Shape).Len())
		for i := range lattice.Len() {
			for a, k := range lattice.Voxel(i) {
				w.Origin[a] = origins[a][k]
			}
			in.Cut(seen, w)
			if err := program.Run(ctx, 1); err != nil {
				return nil, err
			}
			f.blend(weights, w, graph.DataOf(y.Node.Value()).([]float32))
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// windowsAlong returns the fewest equal windows that cover a side. Each begins at an even voxel.
func windowsAlong(side int) (width int, origins []int) {
	const inner = widestWindow - 2*rimVox
	count := max((side-2*rimVox+inner-1)/inner, 1)
	width = ((side-2*rimVox+count-1)/count + 2*rimVox + Grain - 1) / Grain * Grain
	for i := range count {
		origins = append(origins, (side-width)/2*i/max(count-1, 1)*2)
	}
	return width, origins
}

// blend takes a window's result into the running means. A cell counts for less the nearer it is to the window's edge.
func (f *Field) blend(weights []float32, w Window, result []float32) {
	seen, cells := Cells(w.Shape), Cells(f.Shape)
	for i := range seen.Len() {
		cell, inset := seen.Voxel(i), rimVox
		at := w.At(InCell(cell, 0))
		if !f.Shape.Contains(at) {
			continue
		}
		for a, n := range seen {
			inset, at[a] = min(inset, cell[a]+1, n-cell[a]), at[a]/2
		}
		to, weight := cells.Index(at), float32(inset*inset)
		weights[to] += weight
		mix := func(mean *float32, x float32) { *mean += (x - *mean) * weight / weights[to] }
		channel := func(k int) float32 { return result[k*seen.Len()+i] }
		for k := range CellVoxels {
			mix(&f.Closeness[f.Shape.Index(w.At(InCell(cell, k)))], float32(1/(1+math.Exp(-float64(channel(k))))))
		}
		for k, pair := range HeadingAxes {
			x := channel(HeadingAt + k)
			if w.Flips[pair[0]] != w.Flips[pair[1]] {
				x = -x
			}
			mix(&f.Headings[k][to], x)
		}
		mix(&f.LogRadii[to], channel(RadiusAt))
	}
}
