package fodf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// DefaultMaxAngleDeg is the sharpest turn that a step may take, unless Options say otherwise.
const DefaultMaxAngleDeg = 30

// Options are the rules of a Getter.
type Options struct {
	// Algorithm chooses each direction. Empty means Deterministic.
	Algorithm Algorithm
	// Threshold ends a streamline before a point where the stopping map is this or less.
	Threshold float64
	// StepMM is the length of a step. Zero means half the smallest side of a voxel.
	StepMM float64
	// MaxAngleDeg is the sharpest turn from one step to the next, up to 90. Zero means DefaultMaxAngleDeg.
	MaxAngleDeg float64
	// Sphere holds the directions to choose from. Nil means DefaultSphere.
	Sphere *Sphere
}

// A Getter is a track.Getter that follows a Field. Its headings are unit vectors (x, y, z) in the field's frame.
type Getter struct {
	field   *Field
	options Options
	sizes   tableSizes
	tables  []*tensor.Dense
}

var _ track.Getter = (*Getter)(nil)

// NewGetter returns a getter for any number of devices and runs.
func NewGetter(field *Field, o Options) (*Getter, error) {
	if field == nil || field.coefficients == nil {
		return nil, errors.New("the field was not made by NewField")
	}
	o.Algorithm = cmp.Or(o.Algorithm, Deterministic)
	if err := o.Algorithm.Validate(); err != nil {
		return nil, err
	}
	spacing := field.affine.SpacingMM()
	finest := slices.Min(spacing[:])
	o.StepMM, o.MaxAngleDeg = cmp.Or(o.StepMM, finest/2), cmp.Or(o.MaxAngleDeg, DefaultMaxAngleDeg)
	if o.Sphere == nil {
		o.Sphere = DefaultSphere()
	}
	switch {
	case !(o.StepMM >= finest/1000 && o.StepMM <= finest*1000): // a shorter one is lost in a float32 position
		return nil, fmt.Errorf("the step is %g mm: for these voxels it must be from %.3g to %.3g", o.StepMM, finest/1000, finest*1000)
	case !(o.MaxAngleDeg >= 1 && o.MaxAngleDeg <= 90):
		return nil, fmt.Errorf("the maximum angle is %g degrees: it must be from 1 to 90", o.MaxAngleDeg)
	case !(math.Abs(o.Threshold) <= maxValue):
		return nil, fmt.Errorf("the threshold is %g: give a value that the stopping map could hold", o.Threshold)
	case o.Sphere.Len() == 0:
		return nil, errors.New("the sphere was not made by NewSphere")
	}
	g := &Getter{field: field, options: o}
	g.sizes, g.tables = makeTables(field, o.Sphere, o.StepMM)
	return g, nil
}

// Options returns the getter's options, with the defaults filled in.
func (g *Getter) Options() Options { return g.options }

// Grid returns the field's.
func (g *Getter) Grid() (volume.Shape, volume.Affine) { return g.field.shape, g.field.affine }

// Begin starts a streamline along each peak of the fODF at a seed, the highest first.
func (g *Getter) Begin(seeds track.Seeds) (track.Beginnings, error) {
	k := peaksKernel{g.sizes}
	out, err := g.call("Peaks", k, 2, func(b *graph.Builder, in []graph.Value) []graph.Type {
		n := b.Expect("points", in[0], tensor.Float32, -1, 3)[0]
		return []graph.Type{{Dtype: tensor.Float32, Shape: []int{n, maxPeaks, 3}}, {Dtype: tensor.Int32, Shape: []int{n}}}
	}, seeds.Points)
	if err != nil {
		return track.Beginnings{}, err
	}
	return track.Beginnings{Directions: out[0], Counts: out[1]}, nil
}

// Advance steps along a direction within the maximum angle of each heading.
func (g *Getter) Advance(lanes track.Lanes) (track.Advance, error) {
	if lanes.Points == nil {
		return track.Advance{}, errors.New("the lanes have no points")
	}
	s := expr.In(lanes.Points.Graph())
	turning := s.Wrap(lanes.Backward).And(s.Wrap(lanes.Steps).Equal(0)).And(s.Wrap(lanes.Kept).Greater(0))
	inputs := []*G.Node{lanes.Points, lanes.Headings, lanes.Active, turning.Node}
	if g.options.Algorithm.draws() {
		inputs = append(inputs, s.Of(lanes.Random(1)).Node)
	}
	if err := s.Err(); err != nil {
		return track.Advance{}, err
	}

	k := stepKernel{
		tableSizes: g.sizes, draws: g.options.Algorithm.draws(), turnScale: g.turnScale(),
		minCos: float32(math.Cos(g.options.MaxAngleDeg * math.Pi / 180)), threshold: float32(g.options.Threshold),
	}
	out, err := g.call("Step", k, 3, func(b *graph.Builder, in []graph.Value) []graph.Type {
		n := b.Expect("points", in[0], tensor.Float32, -1, 3)[0]
		b.Expect("headings", in[1], tensor.Float32, n, 3)
		b.Expect("active", in[2], tensor.Bool, n)
		b.Expect("backward", in[3], tensor.Bool, n)
		if k.draws {
			b.Expect("random", in[4], tensor.Float32, n, 1)
		}
		vectors := graph.Type{Dtype: tensor.Float32, Shape: []int{n, 3}}
		return []graph.Type{vectors, vectors, {Dtype: tensor.Int32, Shape: []int{n}}}
	}, inputs...)
	if err != nil {
		return track.Advance{}, err
	}
	return track.Advance{Points: out[0], Headings: out[1], Stop: out[2]}, nil
}

// turnScale returns what multiplies the first heading of a backward half, before it is normalised. DIPY takes that
// heading from the first forward step in voxel indices, which bends it where voxels are not cubes.
func (g *Getter) turnScale() [3]float32 {
	if g.field.frame == WorldFrame {
		return [3]float32{1, 1, 1}
	}
	mm := g.field.affine.SpacingMM()
	return [3]float32{1, float32(mm[2] / mm[1]), float32(mm[2] / mm[0])}
}

// call returns a node for each output of a kernel, which gets the tables and then the inputs. The compiler merges
// the nodes into one launch.
func (g *Getter) call(name string, k graph.Kernel, outputs int, types func(*graph.Builder, []graph.Value) []graph.Type, inputs ...*G.Node) ([]*G.Node, error) {
	nodes := make([]*G.Node, outputs)
	for i := range nodes {
		var err error
		nodes[i], err = graph.Apply(graph.Op{Name: name, Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			var tables []graph.Value
			for _, t := range g.tables {
				tables = append(tables, b.Const(t))
			}
			return b.Call(graph.Call{Kernel: k, In: append(tables, in...), Out: types(b, in)})[i]
		}}, inputs...)
		if err != nil {
			return nil, err
		}
	}
	return nodes, nil
}
