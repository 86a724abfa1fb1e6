package benchmark

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/testkit/bundles"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/volume"
)

// Tracts is a field of two crossing bundles in MRtrix's basis, with its diffusion series, and seeds all through them.
type Tracts struct {
	sh, stop  *volume.Volume
	dwi       *volume.Volume
	gradients []fodf.Gradient
	seeds     []volume.World
}

// NewTracts makes the field, with side³ seeds in each voxel that lies wholly in a bundle.
func NewTracts(side int) Tracts {
	phantom := bundles.Standard(fodf.Tournier07.At)
	sh, stop := phantom.Volumes()
	dwi, directions := phantom.Series(64)
	t := Tracts{sh, stop, dwi, make([]fodf.Gradient, 1), bundles.Seeds(bundles.Core(stop), side)}
	for _, along := range directions[1:] {
		t.gradients = append(t.gradients, fodf.Gradient{B: bundles.B, Along: along})
	}
	return t
}

// Save writes sh.nii, stop.nii, seeds.txt, and dwi.nii with its bvals and bvecs. MRtrix takes neither a stopping map nor a list of seeds, so it also
// writes mask.nii, the voxels above the threshold, and seeds.nii, those that hold seeds.
func (t Tracts) Save(dir string) error {
	for name, v := range map[string]*volume.Volume{
		"sh.nii": t.sh, "dwi.nii": t.dwi, "stop.nii": t.stop, "mask.nii": bundles.Above(t.stop, bundles.Threshold), "seeds.nii": bundles.Core(t.stop),
	} {
		if err := volume.Write(filepath.Join(dir, name), v); err != nil {
			return err
		}
	}
	tables := map[string][]byte{}
	for _, seed := range t.seeds {
		tables["seeds.txt"] = fmt.Appendf(tables["seeds.txt"], "%.5f %.5f %.5f\n", seed[0], seed[1], seed[2])
	}
	for _, g := range t.gradients {
		tables["bvals"], tables["bvecs"] = fmt.Appendln(tables["bvals"], g.B), fmt.Appendln(tables["bvecs"], g.Along[0], g.Along[1], g.Along[2])
	}
	for name, text := range tables {
		if err := atomicfile.Write(filepath.Join(dir, name), func(w io.Writer) error { _, err := w.Write(text); return err }); err != nil {
			return err
		}
	}
	return nil
}

// Time returns the points in the streamlines of all the seeds, at a step of 1 mm, and how many it makes a second.
func (t Tracts) Time(ctx context.Context, algorithm fodf.Algorithm, minTime time.Duration, o track.PropagatorOptions) (points int64, perSecond float64, err error) {
	field, err := fodf.NewField(t.sh, t.stop, fodf.Tournier07, fodf.WorldFrame)
	if algorithm == fodf.Bootstrap {
		field, err = fodf.NewSeries(t.dwi, t.stop, t.gradients, fodf.SeriesOptions{Frame: fodf.VoxelFrame})
	}
	if err != nil {
		return 0, 0, err
	}
	getter, err := fodf.NewGetter(field, fodf.Options{Algorithm: algorithm, Threshold: bundles.Threshold, StepMM: 1})
	if err != nil {
		return 0, 0, err
	}
	p, err := track.NewPropagator(getter, o)
	if err != nil {
		return 0, 0, err
	}
	defer p.Close()
	seconds, err := medianSeconds(ctx, minTime, func() error {
		for _, err := range p.Streamlines(ctx, track.SeedsAt(t.seeds...)) {
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	points = p.Totals().Points
	return points, float64(points) / seconds, nil
}
