package fodf

import (
	"fmt"
	"slices"

	"github.com/clew/clew/track"
)

// An Algorithm is how a Getter chooses a direction, by its name on the command line.
type Algorithm string

// The algorithms.
const (
	Deterministic     Algorithm = "det"  // the strongest direction
	Probabilistic     Algorithm = "prob" // one drawn in proportion to the fODF
	ParallelTransport Algorithm = "ptt"  // an arc drawn in proportion to the fODF along it
	Bootstrap         Algorithm = "boot" // the nearest peak of a resampled signal, in a field of [NewSeries]
)

type algorithmEntry struct {
	name        Algorithm
	about       string
	maxAngleDeg float64 // by default
	advance     func(*Getter, track.Lanes) (track.Advance, error)
}

var algorithms = []algorithmEntry{
	{Deterministic, "takes the strongest direction", DefaultMaxAngleDeg, (*Getter).stepOnSphere},
	{Probabilistic, "draws one", DefaultMaxAngleDeg, (*Getter).stepOnSphere},
	{ParallelTransport, "draws a smooth arc", 20, (*Getter).stepOnArc},
	{Bootstrap, "resamples a diffusion series", 60, (*Getter).stepOnResample},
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

// Draws reports whether two seeds at one place give different streamlines.
func (a Algorithm) Draws() bool { return a != Deterministic }

// entry returns the row of a valid algorithm.
func (a Algorithm) entry() algorithmEntry {
	return algorithms[slices.IndexFunc(algorithms, func(e algorithmEntry) bool { return e.name == a })]
}
