package bowel

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/volume"
)

// Options choose a scan. On one kind of processor, the same options always give the same one.
type Options struct {
	Seed uint64
	// LengthMM is the length of the bowel, from 300 to 8,000, or 0 for 2,000.
	LengthMM float64
	// Background is a CT scan to lay the bowel into, at a random place, or nil for synthetic surroundings.
	Background *volume.Volume
}

// Validate returns an error if a setting is out of range.
func (o Options) Validate() error {
	err := setting.Between("the length in millimetres", o.lengthMM(), 300, 8000)
	if b := o.Background; b != nil && (b.Shape.Len() == 0 || len(b.Data) != b.Shape.Len() || b.Affine.Validate() != nil) {
		return errors.Join(err, errors.New("the background must be one 3D volume with a valid affine"))
	}
	return err
}

func (o Options) lengthMM() float64 { return cmp.Or(o.LengthMM, 2000) }

// A Scan is a CT and a mask on one grid, with the truth.
type Scan struct {
	CT, Mask *volume.Volume
	// Centerline has a point every 1.5 mm, and RadiiMM the greatest distance from each to the outside of the wall.
	Centerline []volume.World
	RadiiMM    []float64
}

// Simulate makes a scan.
func Simulate(o Options) (*Scan, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	d := dice{rand.New(rand.NewPCG(o.Seed, uint64(o.lengthMM())))}
	t := newTube(d, o.lengthMM())
	machine := newScanner(d)
	g := gridAround(t.axis, t.widestMM()+6, machine.fineMM())
	const voxelBytes = 48
	if err := memory.CheckFits(voxelBytes * g.shape.Len()); err != nil {
		return nil, fmt.Errorf("there is no room for a scan of %g mm of bowel: %w", o.lengthMM(), err)
	}

	var hu []float32
	if o.Background != nil {
		hu = g.cutFrom(d, o.Background)
	} else {
		hu = g.surroundings(d)
	}
	l := g.layOut(d, t)
	wallMM := l.paint(d, hu)
	s := &Scan{CT: machine.scan(d, g, hu), Mask: machine.resampled(g, l.segment(d, wallMM)), RadiiMM: t.outerMM()[t.first:t.end]}
	for i, share := range s.Mask.Data {
		s.Mask.Data[i] = float32(int(min(2*share, 1)))
	}
	for _, p := range t.axis[t.first:t.end] {
		s.Centerline = append(s.Centerline, curve.World(p))
	}
	return s, nil
}
