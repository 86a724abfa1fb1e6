package engine

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
)

// A Getter steers the lanes. It and its structs are documented as track.Getter, whose own structs convert to these.
type Getter interface {
	Begin(Seeds) (Beginnings, error)
	Advance(Lanes) (Advance, error)
}

// Seeds are track.Seeds.
type Seeds struct {
	Device          graph.Device
	Points, Indices *G.Node
}

// Beginnings are track.Beginnings.
type Beginnings struct {
	Directions, Counts *G.Node
	Close              func() error
}

// Lanes are track.Lanes.
type Lanes struct {
	Device                                                               graph.Device
	Points, Headings, Active, Fresh, Backward, Steps, Kept, Seed, Branch *G.Node
	Random                                                               func(n int) (*G.Node, error)
}

// An Advance is a track.Advance.
type Advance struct {
	Points, Headings, Stop, Tentative *G.Node
	Retracts                          bool
	Writes                            []*G.Node
	Close                             func() error
}
