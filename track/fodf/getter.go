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
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// DefaultMaxAngleDeg is the sharpest turn that a step of Deterministic or Probabilistic may take, unless Options say otherwise.
const DefaultMaxAngleDeg = 30

// NoCutoff is the Options.Cutoff that follows any amplitude, as DIPY does.
const NoCutoff = -1

// Options are the rules of a Getter.
type Options struct {
	// Algorithm chooses each direction. Empty means Deterministic, or for a series Bootstrap.
	Algorithm Algorithm
	// Threshold ends a streamline before a point where the stopping map is this or less.
	Threshold float64
	// StepMM is the length of a step. Zero means half the smallest side of a voxel.
	StepMM float64
	// MaxAngleDeg is the sharpest turn from one step to the next, up to 90. Zero means DefaultMaxAngleDeg, but 20 for
	// ParallelTransport and 60 for Bootstrap.
	MaxAngleDeg float64
	// Cutoff is the least amplitude that is followed. Zero means a level that suits the field's scale, which is about 0.1 for
	// MRtrix's, and none for a series.
	Cutoff float64
	// ProbeMM is how far ahead ParallelTransport looks. Zero means two steps.
	ProbeMM float64
	// Sphere holds the directions to choose from. Nil means DefaultSphere.
	Sphere *Sphere
}

// A Getter is a track.Getter that follows a Field. Its headings are unit vectors (x, y, z) in the field's frame.
type Getter struct {
	field   *Field
	options Options
	sizes   tableSizes
	tables  []*tensor.Dense
	compass *tensor.Dense // of ParallelTransport
}

var _ track.Getter = (*Getter)(nil)

// NewGetter returns a getter for any number of devices and runs.
func NewGetter(field *Field, o Options) (*Getter, error) {
	if field == nil || field.coefficients == nil {
		return nil, errors.New("the field was not made by NewField or NewSeries")
	}
	if field.series != nil {
		o.Algorithm = cmp.Or(o.Algorithm, Bootstrap)
	}
	o.Algorithm = cmp.Or(o.Algorithm, Deterministic)
	if err := o.Algorithm.Validate(); err != nil {
		return nil, err
	}
	spacing := field.affine.SpacingMM()
	finest := slices.Min(spacing[:])
	o.StepMM, o.MaxAngleDeg = cmp.Or(o.StepMM, finest/2), cmp.Or(o.MaxAngleDeg, o.Algorithm.entry().maxAngleDeg)
	o.Cutoff, o.ProbeMM = cmp.Or(o.Cutoff, field.cutoff, NoCutoff), cmp.Or(o.ProbeMM, 2*o.StepMM)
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
	case !(o.Cutoff <= maxValue):
		return nil, fmt.Errorf("the cutoff is %g: give an amplitude that the field could have", o.Cutoff)
	case !(o.ProbeMM >= o.StepMM/100 && o.ProbeMM <= o.StepMM*100):
		return nil, fmt.Errorf("the probe is %g mm: for this step it must be from %.3g to %.3g", o.ProbeMM, o.StepMM/100, o.StepMM*100)
	case (o.Algorithm == Bootstrap) != (field.series != nil):
		return nil, fmt.Errorf("the getter %s takes a diffusion series, and the others take coefficients", Bootstrap)
	case o.Sphere.Len() == 0:
		return nil, errors.New("the sphere was not made by NewSphere")
	}
	g := &Getter{field: field, options: o}
	g.sizes, g.tables = makeTables(field, o)
	if o.Algorithm == ParallelTransport {
		g.compass = makeCompass(field)
	}
	return g, nil
}

// Options returns the getter's options, with the defaults filled in.
func (g *Getter) Options() Options { return g.options }

// Grid returns the field's.
func (g *Getter) Grid() (volume.Shape, volume.Affine) { return g.field.shape, g.field.affine }

// Begin starts a streamline along each peak of the fODF at a seed, the highest first.
func (g *Getter) Begin(seeds track.Seeds) (track.Beginnings, error) {
	inputs := []*G.Node{seeds.Points}
	if g.field.series != nil {
		fitted, err := g.fit(seeds.Points)
		if err != nil {
			return track.Beginnings{}, err
		}
		inputs = append(inputs, fitted)
	}
	out, err := g.call("Peaks", peaksKernel{g.sizes}, nil, 2, func(b *graph.Builder, in []graph.Value) []graph.Type {
		n := b.Expect("points", in[0], tensor.Float32, -1, 3)[0]
		return []graph.Type{{Dtype: tensor.Float32, Shape: []int{n, maxPeaks, 3}}, {Dtype: tensor.Int32, Shape: []int{n}}}
	}, inputs...)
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
	return g.options.Algorithm.entry().advance(g, lanes)
}

// advance calls a kernel that takes the lanes' points, headings and flags of activity, and then other inputs with a row for each.
func (g *Getter) advance(name string, k graph.Kernel, own *tensor.Dense, lanes track.Lanes, others ...*G.Node) (track.Advance, error) {
	out, err := g.call(name, k, own, 3, func(b *graph.Builder, in []graph.Value) []graph.Type {
		n := b.Expect("points", in[0], tensor.Float32, -1, 3)[0]
		b.Expect("headings", in[1], tensor.Float32, n, 3)
		b.Expect("active", in[2], tensor.Bool, n)
		for _, other := range others {
			b.Check(other.Dims() > 0 && other.Shape()[0] == n, "an input of shape %v has no row for each of %d lanes", other.Shape(), n)
		}
		vectors := graph.Type{Dtype: tensor.Float32, Shape: []int{n, 3}}
		return []graph.Type{vectors, vectors, {Dtype: tensor.Int32, Shape: []int{n}}}
	}, append([]*G.Node{lanes.Points, lanes.Headings, lanes.Active}, others...)...)
	if err != nil {
		return track.Advance{}, err
	}
	return track.Advance{Points: out[0], Headings: out[1], Stop: out[2]}, nil
}

// call returns a node for each output of a kernel, which gets the tables, the inputs, and last any table of its own. The compiler
// merges the nodes into one launch.
func (g *Getter) call(name string, k graph.Kernel, own *tensor.Dense, outputs int, types func(*graph.Builder, []graph.Value) []graph.Type, inputs ...*G.Node) ([]*G.Node, error) {
	nodes := make([]*G.Node, outputs)
	for i := range nodes {
		var err error
		nodes[i], err = graph.Apply(graph.Op{Name: name, Lower: func(b *graph.Builder, in []graph.Value) graph.Value {
			var all []graph.Value
			for _, t := range g.tables {
				all = append(all, b.Const(t))
			}
			if all = append(all, in...); own != nil {
				all = append(all, b.Const(own))
			}
			return b.Call(graph.Call{Kernel: k, In: all, Out: types(b, in)})[i]
		}}, inputs...)
		if err != nil {
			return nil, err
		}
	}
	return nodes, nil
}
