package env

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
)

// Progress names what the default rules pay an agent for getting on.
type Progress string

const (
	// Geodesic is the distance through the mask from the episode's own end. It takes every shortcut in the mask.
	Geodesic Progress = "geodesic"
	// Centerline is arc length along the case's true centreline.
	Centerline Progress = "centerline"
	// Coverage is the new voxels of the mask that a move covers, with the wall map to keep the agent in its loop.
	Coverage Progress = "coverage"
)

// Progresses returns the name of each Progress.
func Progresses() []string { return []string{string(Geodesic), string(Centerline), string(Coverage)} }

// For returns the progress that a valid case is trained with. That is p, except that a case with no centreline
// cannot have Centerline: it gets Coverage if its mask looks fused, and else Geodesic.
func (p Progress) For(c *volume.Case) Progress {
	switch {
	case p != Centerline || c.Centerline != nil:
		return p
	case c.LooksFused():
		return Coverage
	}
	return Geodesic
}

func (p Progress) validate() error {
	if !slices.Contains(Progresses(), string(p)) {
		return fmt.Errorf("progress is %q: use one of %s", p, strings.Join(Progresses(), ", "))
	}
	return nil
}
