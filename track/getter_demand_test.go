package track

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

type embedding struct{ Getter }

// delegating passes on nothing that it could drop: it rebuilds the structs, and flattens the errors.
type delegating struct{ inner Getter }

func (d delegating) Grid() (volume.Shape, volume.Affine) { return d.inner.Grid() }

func (d delegating) Begin(s Seeds) (Beginnings, error) {
	b, err := d.inner.Begin(Seeds{Device: s.Device, Points: s.Points, Indices: s.Indices})
	if err != nil {
		return Beginnings{}, fmt.Errorf("inner: %v", err)
	}
	return Beginnings{Directions: b.Directions, Counts: b.Counts}, nil
}

func (d delegating) Advance(l Lanes) (Advance, error) {
	a, err := d.inner.Advance(l)
	return Advance{Points: a.Points, Headings: a.Headings, Stop: a.Stop, Tentative: a.Tentative, Close: a.Close}, err
}

// ownBeginning reaches the getter that it wraps only in Advance.
type ownBeginning struct{ Getter }

func (ownBeginning) Begin(seeds Seeds) (Beginnings, error) {
	s, n := expr.In(seeds.Points.Graph()), seeds.Points.Shape()[0]
	along := s.Input("along", tensor.New(tensor.WithBacking([]float32{2, 0, 0})))
	return Beginnings{Directions: along.Broadcast(n, 1, 3).Node, Counts: s.Number(tensor.Int32, 1).Broadcast(n).Node}, s.Err()
}

func TestAWrappedPolicyKeepsItsLimitsAndSizes(t *testing.T) {
	c := rod()
	for axis := range 3 {
		c.Affine[axis][axis] = 100 // so the rod is 3,000 mm long
	}
	getter, err := NewPolicyGetter(rodPolicy(t), c)
	require.NoError(t, err)
	o, seeds := PropagatorOptions{Threads: 2, MinLengthMM: 1500}, []volume.World{c.Affine.ToWorld(volume.Point{17, 5, 6})}
	plain := newPropagator(t, getter, o)
	want := collect(t, plain, seeds)
	require.Len(t, want, 1)
	require.Equal(t, 8, plain.sizes.lanes)

	for _, wrapper := range []Getter{embedding{getter}, delegating{getter}, embedding{delegating{getter}}, ownBeginning{getter}} {
		p := newPropagator(t, wrapper, o)
		assert.Equal(t, plain.sizes, p.sizes, "%T", wrapper)
		got := collect(t, p, seeds)
		require.Len(t, got, 1, "%T", wrapper)
		if _, own := wrapper.(ownBeginning); !own {
			assert.Equal(t, want, got, "%T", wrapper)
		}
	}
	listening.Range(func(any, any) bool { return assert.Fail(t, "a graph is still held") })
}
