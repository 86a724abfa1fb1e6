package track

import (
	"context"
	"fmt"
	"strings"

	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/files/casename"
	"github.com/clew/clew/internal/picture"
	"github.com/clew/clew/volume"
)

// A Figure is a path over its case, which a notebook shows as a picture.
// It is 1080 × 800 pixels. Its slices are cut along the patient's axes and to scale, with the patient's right on the left.
// A Path alone does not refer to its case, so that keeping many paths keeps no scan in memory.
type Figure struct {
	Case *volume.Case // the one that was tracked; it needs no mask
	Path Path         // from a Tracker
	// Profile, if not nil, is the path's. A still picture then has a plot of the radius below, and is 230 pixels taller.
	Profile *Profile
}

// PNG draws the path in 3D inside the case's mask, with the true centreline if there is one, and on three slices
// of the image, through the first doubt or else its middle. Its doubts are marked with their numbers. If the case or
// the path cannot be drawn, the picture says why.
func (f Figure) PNG() []byte {
	return f.plotted().PathPNG(f.drawn(), f.Path.Points, f.title(), f.doubts()...)
}

// WritePNG writes the picture of [Figure.PNG] to a file.
func (f Figure) WritePNG(file string) error {
	return f.plotted().Path(file, f.drawn(), f.Path.Points, f.title(), f.doubts()...)
}

// WriteGIF writes an animation of at most 60 frames and about 5 MB, in which the path grows and the slices follow its tip.
func (f Figure) WriteGIF(ctx context.Context, file string) error {
	return picture.Episode(ctx, file, f.drawn(), f.Path.Points, f.title())
}

// LongSection returns a JPEG of the case's image, cut along the path and laid straight. A path that jumps between loops
// crosses a wall there.
func (f Figure) LongSection(ctx context.Context) ([]byte, error) {
	if err := f.Case.ValidateScan(); err != nil {
		return nil, err
	}
	image := &volume.Volume{Shape: f.Case.Shape, Affine: f.Case.Affine, Data: f.Case.Image}
	view, err := Straighten(ctx, image, f.Path.World(f.Case.Affine), f.Profile.WidthMM())
	if err != nil {
		return nil, err
	}
	return picture.LongSection(view, f.doubtsMM()), nil
}

func (f Figure) plotted() *picture.Profile {
	if f.Profile == nil {
		return nil
	}
	p := &picture.Profile{RadiiMM: f.Profile.RadiiMM(), DoubtsMM: f.doubtsMM()}
	for _, s := range f.Profile.Sections {
		p.DistancesMM = append(p.DistancesMM, s.DistanceMM)
	}
	return p
}

func (f Figure) doubtsMM() (distances []float64) {
	for _, d := range f.Path.Doubts {
		distances = append(distances, d.AtMM)
	}
	return distances
}

func (f Figure) doubts() (places []volume.World) {
	for _, d := range f.Path.Doubts {
		places = append(places, d.Position)
	}
	return places
}

// drawn returns the case, with an empty mask if it has none.
func (f Figure) drawn() *volume.Case {
	if f.Case == nil || f.Case.Seg != nil {
		return f.Case
	}
	c := *f.Case
	c.Seg = make([]bool, len(c.Image))
	return &c
}

func (f Figure) title() string {
	var parts []string
	if f.Case != nil && f.Case.Name != "" {
		parts = append(parts, casename.Of(f.Case.Name))
	}
	if stop := f.Path.Stop; stop == env.Goal && f.Path.Metrics.Judged() && !f.Path.Metrics.Success {
		parts = append(parts, "reached the goal, with an error")
	} else if stop == env.Goal {
		parts = append(parts, "reached the goal")
	} else if stop != env.Running {
		parts = append(parts, fmt.Sprint("stopped by ", stop))
	}
	if f.Path.Verdict != "" {
		parts = append(parts, string(f.Path.Verdict))
	}
	return strings.Join(parts, ": ")
}
