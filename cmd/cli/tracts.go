package cli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track/fodf"
	"github.com/clew/clew/volume"
)

// tractsFlags are what makes an fODF getter.
type tractsFlags struct {
	sh, stop, sphere  string
	dwi, bvals, bvecs string
	basis, frame      string
	series            fodf.SeriesOptions
	options           fodf.Options
}

func newTractsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tracts (--sh FILE | --dwi FILE --bvals FILE --bvecs FILE) --stop FILE --threshold T (--seeds FILE | --seed-mask FILE) --out PATHFILE",
		Short: "Track streamlines through fibre orientation distributions, or a diffusion series",
		Long: `Track streamlines both ways from each seed, through fODFs given as spherical harmonics of any even order,
or by the residual bootstrap of a diffusion series.

A seed starts a streamline along each of its peaks. A streamline ends where the stopping map falls to the
threshold, where it leaves the image, or where no amplitude within the maximum angle reaches the cutoff.

With no --basis, a file that MRtrix wrote is taken in its basis, and any other in that in which
neighbouring peaks continue each other. If they cannot tell, give one of these:
` + listed(fodf.Bases()) + `
Under mpirun, in a build with the tag mpi, the ranks share the seeds and write the file that one process would.`,
		Example: `  clew tracts --sh dipy_sh.nii.gz --stop fa.nii.gz --threshold 0.2 --seeds seeds.txt --out tracts.trk
  clew tracts --sh wmfod.mif --stop mask.mif --threshold 0.5 --seed-mask mask.mif \
      --getter ptt --select 100000 --include cortex.mif --out tracts.tck
  clew tracts --getter boot --dwi dwi.nii.gz --bvals bvals --bvecs bvecs --stop fa.nii.gz --threshold 0.2 \
      --seed-mask wm.nii.gz --out tracts.tck`,
		Args: cobra.NoArgs,
	}
	var f tractsFlags
	set := cmd.Flags()
	set.StringVar(&f.sh, "sh", "", "read the coefficients from this 4D "+volume.FormatNames()+" `FILE`")
	set.StringVar(&f.dwi, "dwi", "", "read a diffusion series of one shell from this `FILE`, for --getter boot")
	set.StringVar(&f.bvals, "bvals", "", "read its b-values from this `FILE` (default: those in a .mif)")
	set.StringVar(&f.bvecs, "bvecs", "", "read its b-vectors from this `FILE`, as three rows or three columns")
	set.StringVar((*string)(&f.series.Model), "model", string(fodf.CSA), "fit the series by the model `NAME`: "+fodf.Models().String())
	set.IntVar(&f.series.Order, "order", 0, "fit it with harmonics up to order `N` (default: 6, or less for few directions)")
	set.StringVar(&f.stop, "stop", "", "read the stopping map, such as FA or a mask, from this `FILE` on any grid")
	set.Float64Var(&f.options.Threshold, "threshold", 0, "stop where the stopping map is `T` or less")
	set.Float64Var(&f.options.Cutoff, "cutoff", 0, "follow no amplitude under `A`; 0 follows any, as DIPY does (default: about 0.1 on MRtrix's scale)")
	set.StringVar((*string)(&f.options.Algorithm), "getter", string(fodf.Deterministic), "choose directions by `NAME`: "+fodf.Algorithms().String())
	set.StringVar(&f.basis, "basis", "", "the coefficients are in the basis `NAME` (default: from the file or the data)")
	set.StringVar(&f.frame, "frame", "", "directions are along these `AXES`: "+fodf.Frames().String()+" (default: that of --basis, or from the file or the data)")
	set.StringVar(&f.sphere, "sphere", "", "step along the unit vectors in this `FILE` (default: 376 to the hemisphere)")
	set.Float64Var(&f.options.StepMM, "step", 0, "take steps of `MM` (default: half the smallest side of a voxel)")
	set.Float64Var(&f.options.MaxAngleDeg, "max-angle", 0, "turn by at most `DEG` degrees in a step (default: 30, but 20 for ptt and 60 for boot)")
	set.Float64Var(&f.options.ProbeMM, "probe", 0, "let ptt look `MM` ahead (default: two steps)")
	streamlines := addStreamlineFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmp.Or(f.check(cmd), streamlines.check(cmd)); err != nil {
			return err
		}
		field, getter, err := f.open(cmd)
		if err != nil {
			return err
		}
		o := getter.Options()
		settings := map[string]any{
			"getter": o.Algorithm, "frame": field.Frame(), "frame_from": field.Origin(), "order": field.Order(), "threshold": o.Threshold,
			"directions": o.Sphere.Len(), "step_mm": o.StepMM, "max_angle_deg": o.MaxAngleDeg, "cutoff": max(o.Cutoff, 0),
		}
		from := map[fodf.Origin]string{fodf.Given: "as given", fodf.FromHeader: "as the file's header says", fodf.FromData: "as the data show"}[field.Origin()]
		if o.Algorithm == fodf.Bootstrap {
			settings["model"] = f.series.Model
			notef(cmd, "fitting %s of order %d, with gradients in the %s frame, %s", f.series.Model, field.Order(), field.Frame(), from)
		} else {
			settings["basis"] = field.Basis()
			notef(cmd, "taking basis %s of order %d, with directions in the %s frame, %s; the cutoff is %g", field.Basis(), field.Order(), field.Frame(), from, settings["cutoff"])
		}
		if o.Algorithm == fodf.ParallelTransport {
			settings["probe_mm"] = o.ProbeMM
		}
		// MRtrix's commands read step_size.
		header := map[string]string{"source": filepath.Base(cmp.Or(f.sh, f.dwi)), "stop": filepath.Base(f.stop), "step_size": fmt.Sprint(o.StepMM)}
		return streamlines.run(cmd, job{getter, o.Algorithm.Draws(), settings, header})
	}
	return cmd
}

func (f *tractsFlags) check(cmd *cobra.Command) error {
	given, o := cmd.Flags().Changed, &f.options
	if f.dwi != "" && !given("getter") {
		o.Algorithm = fodf.Bootstrap
	}
	if err := cmp.Or(checkGetter(o.Algorithm), f.checkInputs(cmd)); err != nil {
		return err
	}
	switch {
	case f.stop == "":
		return usageErrorf("--stop is required: name a stopping map, such as FA or a mask")
	case !given("threshold") || math.IsNaN(o.Threshold) || math.IsInf(o.Threshold, 0):
		return usageErrorf("--threshold needs a number: about 0.2 for FA, or 0.5 for a mask")
	case given("step") && !(o.StepMM > 0):
		return usageErrorf("--step must be more than 0 mm")
	case given("probe") && (!(o.ProbeMM > 0) || o.Algorithm != fodf.ParallelTransport):
		return usageErrorf("--probe must be more than 0 mm, and is for --getter %s", fodf.ParallelTransport)
	case !(o.Cutoff >= 0) || math.IsInf(o.Cutoff, 0):
		return usageErrorf("--cutoff needs an amplitude, or 0 for none")
	case given("cutoff") && o.Cutoff == 0:
		o.Cutoff = fodf.NoCutoff
	}
	for _, choice := range []struct {
		flag string
		err  error
	}{{"basis", fodf.Basis(f.basis).Validate()}, {"frame", fodf.Frame(f.frame).Validate()}, {"model", f.series.Model.Validate()}} {
		if choice.err != nil && given(choice.flag) {
			return usageErrorf("--%s: %w", choice.flag, choice.err)
		}
	}
	if given("max-angle") {
		return flagBetween("--max-angle", o.MaxAngleDeg, 1, 90)
	}
	return nil
}

func (f *tractsFlags) checkInputs(cmd *cobra.Command) error {
	switch isSeries := f.options.Algorithm == fodf.Bootstrap; {
	case !isSeries && f.sh == "" && f.dwi == "":
		return usageErrorf("--sh is required: name the image of spherical-harmonic coefficients, or give --dwi")
	case !isSeries:
		return refuseFlags(cmd, "is for --getter "+string(fodf.Bootstrap), "dwi", "bvals", "bvecs", "model", "order")
	case f.dwi == "":
		return usageErrorf("--getter %s takes a diffusion series: give --dwi, with --bvals and --bvecs", fodf.Bootstrap)
	case (f.bvals == "") != (f.bvecs == ""):
		return usageErrorf("--bvals and --bvecs go together")
	}
	return refuseFlags(cmd, "is for coefficients, and does not go with --dwi", "sh", "basis")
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
