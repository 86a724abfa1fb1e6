package cli

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// tractsFlags are what makes an fODF getter.
type tractsFlags struct {
	sh, stop, sphere string
	basis, frame     string
	options          fodf.Options
}

func newTractsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tracts --sh FILE --stop FILE --threshold T (--seeds FILE | --seed-mask FILE) --out PATHFILE",
		Short: "Track streamlines through a field of fibre orientation distributions",
		Long: `Track streamlines both ways from each seed, through fODFs given as spherical harmonics of any even order.

A seed starts a streamline along each of its peaks. A streamline ends where the stopping map falls to the
threshold, where it leaves the image, or where no direction is left within the maximum angle.

The image does not say which basis it holds, and a wrong one gives wrong streamlines with no error:
` + listed(fodf.Bases()) + `
Under mpirun, in a build with the tag mpi, the ranks share the seeds and write the file that one process would.`,
		Example: `  clew tracts --sh dipy_sh.nii.gz --stop fa.nii.gz --threshold 0.2 --seeds seeds.txt --out tracts.trk
  clew tracts --sh wmfod.nii.gz --basis tournier07 --stop mask.nii.gz --threshold 0.5 \
      --seed-mask mask.nii.gz --getter prob --out tracts.tck`,
		Args: cobra.NoArgs,
	}
	var f tractsFlags
	set := cmd.Flags()
	set.StringVar(&f.sh, "sh", "", "read the coefficients from this 4D "+volume.FormatNames()+" `FILE`")
	set.StringVar(&f.stop, "stop", "", "read the stopping map, such as FA or a mask, from this `FILE` on the same grid")
	set.Float64Var(&f.options.Threshold, "threshold", 0, "stop where the stopping map is `T` or less")
	set.StringVar((*string)(&f.options.Algorithm), "getter", string(fodf.Deterministic), "choose directions by `NAME`: "+fodf.Algorithms().String())
	set.StringVar(&f.basis, "basis", string(fodf.Descoteaux07Legacy), "the coefficients are in the basis `NAME`")
	set.StringVar(&f.frame, "frame", "", "directions are along these `AXES`: "+fodf.Frames().String()+" (default: the basis's)")
	set.StringVar(&f.sphere, "sphere", "", "step along the unit vectors in this `FILE` (default: 376 to the hemisphere)")
	set.Float64Var(&f.options.StepMM, "step", 0, "take steps of `MM` (default: half the smallest side of a voxel)")
	set.Float64Var(&f.options.MaxAngleDeg, "max-angle", fodf.DefaultMaxAngleDeg, "turn by at most `DEG` degrees in a step")
	streamlines := addStreamlineFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmp.Or(f.check(cmd), streamlines.check(cmd)); err != nil {
			return err
		}
		field, getter, err := f.open(cmd)
		if err != nil {
			return err
		}
		notef(cmd, "assuming basis %s of order %d, with directions in the %s frame; --basis and --frame change that",
			field.Basis(), field.Order(), field.Frame())
		o := getter.Options()
		return streamlines.run(cmd, getter, map[string]any{
			"getter": o.Algorithm, "basis": field.Basis(), "frame": field.Frame(), "order": field.Order(),
			"directions": o.Sphere.Len(), "step_mm": o.StepMM, "max_angle_deg": o.MaxAngleDeg,
		})
	}
	return cmd
}

func (f *tractsFlags) check(cmd *cobra.Command) error {
	given, o := cmd.Flags().Changed, &f.options
	switch {
	case f.sh == "":
		return usageErrorf("--sh is required: name the image of spherical-harmonic coefficients")
	case f.stop == "":
		return usageErrorf("--stop is required: name a stopping map, such as FA or a mask")
	case !given("threshold") || math.IsNaN(o.Threshold) || math.IsInf(o.Threshold, 0):
		return usageErrorf("--threshold needs a number: about 0.2 for FA, or 0.5 for a mask")
	case given("step") && !(o.StepMM > 0):
		return usageErrorf("--step must be more than 0 mm")
	}
	if err := fodf.Basis(f.basis).Validate(); err != nil {
		return usageErrorf("--basis: %w", err)
	}
	if err := fodf.Frame(f.frame).Validate(); err != nil && given("frame") {
		return usageErrorf("--frame: %w", err)
	}
	if err := flagBetween("--max-angle", o.MaxAngleDeg, 1, 90); err != nil {
		return err
	}
	return checkGetter(o.Algorithm)
}

func checkGetter(a fodf.Algorithm) error {
	if err := a.Validate(); err != nil {
		return usageErrorf("--getter: %w", err)
	}
	return nil
}

// listed returns a line of help for each choice.
func listed(choices fodf.Choices) (lines string) {
	for _, c := range choices {
		lines += fmt.Sprintf("  %-20s %s\n", c.Name, c.About)
	}
	return lines
}

func (f *tractsFlags) open(cmd *cobra.Command) (*fodf.Field, *fodf.Getter, error) {
	if f.sphere != "" {
		vertices, err := pathfile.ReadPoints(f.sphere, pathWarnings(cmd))
		if err == nil {
			f.options.Sphere, err = fodf.NewSphere(vertices)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("--sphere: %w", err)
		}
	}
	var images [2]*volume.Volume
	for i, path := range []string{f.sh, f.stop} {
		var err error
		if images[i], err = volume.Read(path); err != nil {
			return nil, nil, err
		}
		warnOfVolume(cmd, path, images[i])
	}
	field, err := fodf.NewField(images[0], images[1], fodf.Basis(f.basis), fodf.Frame(f.frame))
	if err != nil {
		return nil, nil, fmt.Errorf("--sh %s with --stop %s: %w", f.sh, f.stop, err)
	}
	if n := field.UnusableVoxels(); n > 0 {
		warnf(cmd, "NaN or an infinity is in %d of the voxels, which count as empty", n)
	}
	getter, err := fodf.NewGetter(field, f.options)
	return field, getter, err
}
