package env

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
)

// A query is a program whose results come to the host after each run. The first is an observation.
type query struct {
	program *graph.Program
	device  graph.Device
	results []*G.Node
	values  []G.Value
}

func (e *Env) newQuery(g Glimpse, results, writes []*G.Node) (*query, error) {
	observation, err := e.Observe(g, Scaling{})
	if err != nil {
		return nil, err
	}
	q := &query{device: e.device, results: append([]*G.Node{observation}, results...)}
	q.program, err = e.compile(observation.Graph(), slices.Concat(q.results, writes)...)
	return q, err
}

func (q *query) run() (observation []float32, err error) {
	if err := q.program.RunAll(); err != nil {
		return nil, err
	}
	q.values = q.values[:0]
	for _, n := range q.results {
		q.values = append(q.values, n.Value())
	}
	return elements[float32](q.results[0]), q.device.Fetch(q.values...)
}

func elements[T any](n *G.Node) []T { return memory.As[T](n.Value().(*tensor.Dense).Header.Raw) }
