package track

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// Written counts what [Propagator.WriteFile] made of the seeds.
type Written struct {
	Totals
	Barren int64               // seeds inside the image that gave no streamline
	Stops  map[env.Cause]int64 // the streamlines' ends, by their cause
}

// ErrNoStreamline says that no seed gave one. [Propagator.Totals] tells why.
var ErrNoStreamline = errors.New("there is no streamline")

// WriteFile streams the streamlines of the seeds into a path file, which records the getter's grid if its format can. With
// no streamline it writes nothing, and returns ErrNoStreamline. A rank other than 0 only tracks its share.
func (p *Propagator) WriteFile(ctx context.Context, file string, seeds iter.Seq2[volume.World, error], options ...pathfile.Option) (Written, error) {
	if p.group.Rank() > 0 {
		return Written{}, p.run(ctx, nil, nil)
	}
	stops, fruitful, lastSeed := map[env.Cause]int64{}, int64(0), int64(-1)
	paths := func(yield func([][3]float32, error) bool) {
		for s, err := range p.Streamlines(ctx, seeds) {
			if s.Seed != lastSeed {
				fruitful, lastSeed = fruitful+1, s.Seed
			}
			stops[s.Stops[0]]++
			stops[s.Stops[1]]++
			if !yield(s.Points, err) {
				return
			}
		}
		if p.totals.Streamlines == 0 {
			yield(nil, ErrNoStreamline)
		}
	}
	if err := pathfile.WriteSeq(file, paths, append(slices.Clip(options), pathfile.WithGrid(p.shape, p.affine))...); err != nil {
		return Written{}, err
	}
	return Written{p.totals, p.totals.Seeds - p.totals.Outside - fruitful, stops}, nil
}
