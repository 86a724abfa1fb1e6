package agent

import "github.com/clew/clew/env"

// A Footprint counts the float32 values that a network needs.
type Footprint struct {
	Weights int // biases included
	// For one observation: the outputs of all the layers, which a backward pass holds, and of the widest.
	Activations, Widest int
}

// FootprintOf measures a network without making it. It returns the errors that NewNetwork would.
func FootprintOf(name string, g env.Geometry) (Footprint, error) {
	n, err := layOut(name, g)
	if err != nil {
		return Footprint{}, err
	}
	return n.footprint, nil
}
