package fodf

import (
	"fmt"
	"slices"
)

// An Algorithm is how a Getter chooses a direction, by its name on the command line.
type Algorithm string

// The algorithms.
const (
	Deterministic Algorithm = "det"  // the strongest direction
	Probabilistic Algorithm = "prob" // one drawn in proportion to the fODF
)

type algorithmEntry struct {
	name  Algorithm
	about string
	draws bool // it takes a random number at each step
}

var algorithms = []algorithmEntry{
	{Deterministic, "takes the strongest direction", false},
	{Probabilistic, "draws one", true},
}

// Algorithms returns every algorithm.
func Algorithms() (all Choices) {
	for _, e := range algorithms {
		all = append(all, Choice{string(e.name), e.about})
	}
	return all
}

// Validate returns an error unless a is one of Algorithms.
func (a Algorithm) Validate() error {
	if names := Algorithms().Names(); !slices.Contains(names, string(a)) {
		return fmt.Errorf("there is no getter %q: use %s", string(a), either(names))
	}
	return nil
}

func (a Algorithm) draws() bool {
	return slices.ContainsFunc(algorithms, func(e algorithmEntry) bool { return e.name == a && e.draws })
}
