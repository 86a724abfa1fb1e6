package track

import (
	"context"
	"errors"
	"fmt"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/prepare"
)

// Corrections are what a user has said of a case's path, in RAS millimetres. The zero value is none.
type Corrections struct {
	Start, End *volume.World  // in place of the case's
	Via        []volume.World // as for [Tracker.FollowVia]
	Curve      []volume.World // as for [Curve]; it goes with none of the others
}

// Correct returns the path of a case under some corrections, and the case with the ends that it had.
func (t Tracker) Correct(ctx context.Context, c *volume.Case, edits Corrections) (_ *volume.Case, p Path, err error) {
	if edits.Curve != nil {
		if edits.Start != nil || edits.End != nil || edits.Via != nil {
			return nil, p, errors.New("a curve is measured as it is, with no start, end or via points")
		}
		p, err = Curve(ctx, c, edits.Curve)
		return c, p, err
	}
	if c, err = prepare.WithEnds(c, edits.Start, edits.End); err != nil {
		return nil, p, err
	}
	p, err = t.FollowVia(ctx, c, edits.Via)
	return c, p, err
}

// ReadVia returns the points in a file of pathfile.ReadPoints, which must hold from 1 to [MaxVia].
func ReadVia(file string, options ...pathfile.Option) (via []volume.World, err error) {
	for p, err := range pathfile.ReadPointsSeq(file, options...) {
		if err != nil {
			return nil, err
		}
		if via = append(via, p); len(via) > MaxVia {
			return nil, fmt.Errorf("%s holds over %d points, which is the most to pass through; a whole curve can be measured as it is", file, MaxVia)
		}
	}
	if len(via) == 0 {
		return nil, fmt.Errorf("%s holds no placed point to pass through", file)
	}
	return via, nil
}
