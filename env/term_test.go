package env_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/volume"
)

func TestAnOwnTermJoinsTheRewardAndTheReturn(t *testing.T) {
	along := env.Term{Name: "along", Value: func(m env.Move) (*G.Node, error) {
		s := expr.In(m.To.Graph())
		return s.Wrap(m.To).Sub(s.Wrap(m.From)).Column(2).Float().Mul(10).Node, s.Err()
	}}
	c := tube()
	e, r := newRunner(t, env.Default(), env.Options{Lanes: 1, Terms: []env.Term{along}}, c)
	own, plain := walker{t, e, r, 4}, newWalker(t, env.Default(), c)
	own.restart(c.Start)
	own.move(0, 0, 3)
	plain.move(0, 0, 3)
	got, want := own.move(0, 1, 2), plain.move(0, 1, 2)
	assert.Equal(t, []float32{20}, got.Terms["along"])
	assert.InDelta(t, want.Reward[0]+20, got.Reward[0], 1e-5)
	assert.InDelta(t, want.Return[0]+50, got.Return[0], 1e-5)
}

func TestABadTermIsNamed(t *testing.T) {
	for message, term := range map[string]env.Term{
		`"wall" needs a Value and a name of its own`: {Name: "wall", Value: func(env.Move) (*G.Node, error) { return nil, nil }},
		`"empty" needs a Value`:                      {Name: "empty"},
		`"int": it must be float32 of shape (1)`:     {Name: "int", Value: func(m env.Move) (*G.Node, error) { return m.Cases, nil }},
		`"failing": no luck`:                         {Name: "failing", Value: func(env.Move) (*G.Node, error) { return nil, errors.New("no luck") }},
	} {
		e, err := env.New([]*volume.Case{tube()}, env.Default(), env.Options{Lanes: 1, Terms: []env.Term{term}})
		require.NoError(t, err)
		_, err = env.NewRunner(e)
		assert.ErrorContains(t, err, message)
		require.NoError(t, e.Close())
	}
}

func TestChannelsAndTermsAreSelectedByName(t *testing.T) {
	c := tube()
	w := newWalker(t, env.Default(), c)
	want := w.move(0, 1, 3)
	e := newWalker(t, env.Default(), c).env

	g := G.NewGraph()
	batch, err := e.Nodes(g)
	require.NoError(t, err)
	step, err := batch.Step(graph.Input(g, "actions", tensor.New(tensor.WithShape(1, 3), tensor.WithBacking([]float32{0.5, 0.625, 0.875}))))
	require.NoError(t, err)
	terms, err := step.SelectTerms("wall", "progress")
	require.NoError(t, err)
	observation, err := e.Observe(step.Final, env.Scaling{}, "path", "image")
	require.NoError(t, err)
	program, err := graph.Compile(g, graph.Only(terms, observation))
	require.NoError(t, err)
	defer program.Close()
	require.NoError(t, program.RunAll())

	assert.Equal(t, slices.Concat(want.Terms["wall"], want.Terms["progress"]), graph.DataOf(terms.Value()))
	assert.Equal(t, slices.Concat(want.Observation[1024:], want.Observation[:512]), graph.DataOf(observation.Value()))

	_, err = step.SelectTerms("speed")
	assert.ErrorContains(t, err, `no reward term "speed": the terms are ["coverage"`)
	_, err = e.Observe(step.Final, env.Scaling{}, "mask")
	assert.ErrorContains(t, err, `no channel "mask": the channels are ["image" "wall" "path"]`)
}

func TestATermsOwnStateIsUpdatedByEachStep(t *testing.T) {
	counts := tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(1))
	count := env.Term{Name: "count", Value: func(m env.Move) (*G.Node, error) {
		s := expr.In(m.To.Graph())
		count := s.State("count", counts)
		count.Assign(count.Add(1))
		return count.Node, s.Err()
	}}
	c := tube()
	e, r := newRunner(t, env.Default(), env.Options{Lanes: 1, Terms: []env.Term{count}}, c)
	w := walker{t, e, r, 4}
	w.restart(c.Start)
	for _, want := range []float32{0, 1, 2} {
		assert.Equal(t, []float32{want}, w.move(0, 0, 2).Terms["count"])
	}
}
