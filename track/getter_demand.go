package track

import (
	"errors"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/track/internal/engine"
)

// A getter asks for its own sizes through the graph that it builds in. A wrapper hides its type and its other methods,
// and may rebuild the structs that it takes and gives, but must hand it nodes of that graph.

// ownSizes gives the sizes that suit a getter, in place of the defaults.
type ownSizes func(gpu bool) sizes

// demands are what a getter has asked of one Propagator.
type demands struct {
	sizes ownSizes
	met   bool // the graphs now being built have those sizes
}

// listening holds the *demands of each *G.ExprGraph that a Propagator is building.
var listening sync.Map

func (d *demands) listen(g *G.ExprGraph) (stop func()) {
	listening.Store(g, d)
	return func() { listening.Delete(g) }
}

// heard is a Getter as the engine takes it, with its demands listened to.
type heard struct {
	getter Getter
	*demands
}

func (h heard) Begin(seeds engine.Seeds) (engine.Beginnings, error) {
	defer h.listen(seeds.Points.Graph())()
	b, err := h.getter.Begin(Seeds(seeds))
	return engine.Beginnings(b), err
}

func (h heard) Advance(l engine.Lanes) (engine.Advance, error) {
	defer h.listen(l.Points.Graph())()
	a, err := h.getter.Advance(Lanes(l))
	return engine.Advance(a), err
}

// demand asks for sizes. If g was made for others it returns an error, which spares building what would be thrown away.
func demand(g *G.ExprGraph, s ownSizes) error {
	listener, _ := listening.Load(g)
	if d, ok := listener.(*demands); ok && !d.met {
		d.sizes = s
		return errors.New("the getter needs other sizes: return this error, and the propagator starts again")
	}
	return nil
}
