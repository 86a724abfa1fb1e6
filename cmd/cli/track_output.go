package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// trackOutputs are the files that track writes for one path.
type trackOutputs struct{ path, rawSteps, profile, straightened, png, gif string }

func addTrackOutputs(cmd *cobra.Command) *trackOutputs {
	o, flags := new(trackOutputs), cmd.Flags()
	flags.StringVar(&o.path, "out", "", "write the path to `PATHFILE`, or a cohort's results in a folder")
	flags.StringVar(&o.profile, "profile", "", "write the radius and the other measures along the path to this .csv `FILE`")
	flags.StringVar(&o.straightened, "straightened", "", "resample the scan across the path into this .nii.gz `FILE`")
	flags.StringVar(&o.rawSteps, "raw-steps", "", "also write the steps as they were taken, before centring, to `PATHFILE`")
	flags.StringVar(&o.png, "picture", "", "draw the path in 3D and over three slices, with its radius, in this .png `FILE`")
	flags.StringVar(&o.gif, "gif", "", "animate the episode in this .gif `FILE`")
	return o
}

// check returns an error for a file that could not be written, before any work is done for it.
func (o *trackOutputs) check(cmd *cobra.Command, set *output.Set, scan *scanFlags) error {
	if scan.subject.Dir != "" {
		files := scan.files()
		set.Inputs = slices.Concat(set.Inputs, files.Neighbours, filesBehind(files.Scan), filesBehind(files.Mask))
	}
	switch err := pathfile.CheckExtension(o.path); {
	case o.path == "" && cmd.Flags().Changed("curve"):
	case o.path == "":
		return usageErrorf("--out is required: name a file that ends in one of %s, or a cohort's folder", strings.Join(pathfile.WriteExtensions(), ", "))
	case err != nil:
		return usageErrorf("--out: %w", err)
	}
	if !scan.hasMask() && cmd.Flags().Changed("profile") {
		return usageErrorf("--profile is measured on the mask: give --seg")
	}
	if cmd.Flags().Changed("straightened") {
		if !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(o.straightened), ".gz"), ".nii") {
			return usageErrorf("--straightened %q: name a .nii.gz or .nii file", o.straightened)
		}
		if err := set.CheckNamed(o.straightened); err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("raw-steps") {
		if err := pathfile.CheckExtension(o.rawSteps); err != nil {
			return usageErrorf("--raw-steps: %w", err)
		}
		if raw := filepath.Clean(o.rawSteps); raw == filepath.Clean(o.path) || raw == filepath.Clean(doubtsFileOf(o.path)) {
			return usageErrorf("--raw-steps %s is a file that --out writes: name another", o.rawSteps)
		}
		if err := set.CheckNamed(o.rawSteps); err != nil {
			return err
		}
	}
	err := cmp.Or(checkOutputFlag(cmd, set, "picture", ".png"), checkOutputFlag(cmd, set, "gif", ".gif"), checkOutputFlag(cmd, set, "profile", ".csv"))
	if err != nil || o.path == "" {
		return err
	}
	return set.CheckNamed(o.path)
}

// doubtsFileOf keeps the path's whole name, so that a.csv and a.vtk each have their own.
func doubtsFileOf(path string) string {
	return strings.TrimSuffix(path, ".mrk.json") + ".doubts.mrk.json"
}

func (o *trackOutputs) write(cmd *cobra.Command, set *output.Set, f track.Figure, scan *scanFlags) (r trackResult, err error) {
	ctx, c, r := cmd.Context(), f.Case, newTrackResult(o.path, f)
	var radii []float64
	if f.Profile != nil {
		radii = f.Profile.RadiiMM()
		for _, warning := range f.Profile.Warnings {
			warnf(cmd, "%s", warning)
		}
	}
	writer := func(points []volume.Point, radii []float64) func(string) error {
		return func(file string) error {
			return pathfile.Write(file, [][]volume.World{track.Path{Points: points}.World(c.Affine)}, pathfile.WithGrid(c.Shape, c.Affine), pathfile.WithRadii(radii))
		}
	}
	straighten := func(file string) error {
		view, err := scan.finest(ctx, c)
		if err == nil {
			view, err = track.Straighten(ctx, view, f.Path.World(c.Affine), f.Profile.WidthMM())
		}
		if err != nil {
			return err
		}
		return volume.Write(file, view)
	}
	for file, write := range map[string]func(string) error{
		o.path: writer(f.Path.Points, radii), o.rawSteps: writer(f.Path.Steps, nil), o.profile: f.Profile.WriteCSV, o.straightened: straighten,
		o.png: f.WritePNG, o.gif: func(file string) error { return f.WriteGIF(ctx, file) },
	} {
		if file == "" {
			continue
		}
		if err := set.Write(file, nil, write); err != nil {
			return r, err
		}
	}
	if o.path != "" {
		if r.DoubtsFile, err = o.writeDoubts(cmd, set, f); err != nil {
			return r, err
		}
	}
	return r, set.Commit()
}

// writeDoubts returns the file that it put them in, if any. It leaves none of an earlier path's, and spares a file that the
// user has saved under that name.
func (o *trackOutputs) writeDoubts(cmd *cobra.Command, set *output.Set, f track.Figure) (string, error) {
	file, path := doubtsFileOf(o.path), f.Path
	if len(path.Doubts) == 0 && !output.Exists(file) {
		return "", nil
	}
	err := set.CheckChosen(file, func(string) string {
		if pathfile.IsLandmarks(file) {
			return ""
		}
		return output.NotMine
	})
	switch {
	case errors.Is(err, output.ErrKept):
		warnf(cmd, "%s was not written by Clew, so it is left alone and does not hold this path's doubts", file)
		return "", nil
	case err != nil:
		return "", err
	case len(path.Doubts) == 0:
		set.Remove(file)
		return "", nil
	}
	return file, set.Write(file, nil, func(file string) error { return path.WriteDoubts(file, f.Case.Affine) })
}
