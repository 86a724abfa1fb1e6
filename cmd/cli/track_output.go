package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/output"
	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/track/report"
	"github.com/clew/clew/volume"
)

// trackOutputs are the files that track writes for one path.
type trackOutputs struct{ path, rawSteps, png, gif string }

func addTrackOutputs(cmd *cobra.Command) *trackOutputs {
	o, flags := new(trackOutputs), cmd.Flags()
	flags.StringVar(&o.path, "out", "", "write the path to `PATHFILE`")
	flags.StringVar(&o.rawSteps, "raw-steps", "", "also write the steps as they were taken, before centring, to `PATHFILE`")
	flags.StringVar(&o.png, "picture", "", "draw the path in 3D and over three slices in this .png `FILE`")
	flags.StringVar(&o.gif, "gif", "", "animate the episode in this .gif `FILE`")
	return o
}

// check returns an error for a file that could not be written, before any work is done for it.
func (o *trackOutputs) check(cmd *cobra.Command, set *output.Set) error {
	if o.path == "" {
		return usageErrorf("--out is required: name a file that ends in one of %s", strings.Join(pathfile.WriteExtensions(), ", "))
	}
	if err := pathfile.CheckExtension(o.path); err != nil {
		return usageErrorf("--out: %w", err)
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
	return cmp.Or(checkOutputFlag(cmd, set, "picture", ".png"), checkOutputFlag(cmd, set, "gif", ".gif"), set.CheckNamed(o.path))
}

// doubtsFileOf keeps the path's whole name, so that a.csv and a.vtk each have their own.
func doubtsFileOf(path string) string {
	return strings.TrimSuffix(path, ".mrk.json") + ".doubts.mrk.json"
}

// A trackResult is what track prints.
type trackResult struct {
	Out        string       `json:"out"`
	DoubtsFile string       `json:"doubts_file,omitempty"`
	Method     track.Method `json:"method"`
	Why        string       `json:"why"`
	report.Episode
	Stretches []stretch `json:"stretches,omitempty"`
}

// A stretch is tube that could not be joined to the path.
type stretch struct {
	LengthMM float64      `json:"length_mm"`
	From     volume.World `json:"from"`
	To       volume.World `json:"to"`
}

func (o *trackOutputs) write(cmd *cobra.Command, set *output.Set, c *volume.Case, path track.Path) (r trackResult, err error) {
	r = trackResult{Out: o.path, Method: path.Method, Why: path.Why, Episode: report.NewEpisode(c, path)}
	inWorld := func(points []volume.Point) []volume.World { return track.Path{Points: points}.World(c.Affine) }
	var stretches [][]volume.World
	for _, points := range path.Stretches {
		line := inWorld(points)
		stretches, r.Stretches = append(stretches, line), append(r.Stretches, stretch{curve.Of(line).Length(), line[0], line[len(line)-1]})
	}
	writer := func(points []volume.Point) func(string) error {
		return func(file string) error {
			return pathfile.Write(file, [][]volume.World{inWorld(points)}, pathfile.WithGrid(c.Shape, c.Affine))
		}
	}
	figure := track.Figure{Case: c, Path: path}
	for file, write := range map[string]func(string) error{
		o.path: writer(path.Points), o.rawSteps: writer(path.Steps), o.png: figure.WritePNG,
		o.gif: func(file string) error { return figure.WriteGIF(cmd.Context(), file) },
	} {
		if file == "" {
			continue
		}
		if err := set.Write(file, nil, write); err != nil {
			return r, err
		}
	}
	if r.DoubtsFile, err = o.writeDoubts(cmd, set, path, stretches); err != nil {
		return r, err
	}
	return r, set.Commit()
}

// writeDoubts returns the file that it put them in, if any. It leaves none of an earlier path's, and spares a file that the
// user has saved under that name.
func (o *trackOutputs) writeDoubts(cmd *cobra.Command, set *output.Set, path track.Path, stretches [][]volume.World) (string, error) {
	file := doubtsFileOf(o.path)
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
	return file, set.Write(file, nil, func(file string) error { return pathfile.WriteLandmarks(file, path.Landmarks(), stretches...) })
}

func (r trackResult) print(w io.Writer, hasMask, hadGoal bool) {
	inside := ""
	if hasMask {
		inside = fmt.Sprintf(" %.1f%% inside the mask,", 100*r.InsideFraction)
	}
	fmt.Fprintf(w, "Wrote %s: %d points, %.0f mm,%s %s\n", r.Out, r.Points, r.LengthMM, inside, ending(r.Stop, hadGoal))
	fmt.Fprintf(w, "method   %s (%s)\nverdict  %s\n", r.Method, r.Why, r.Verdict)
	for i, d := range r.Doubts {
		fmt.Fprintf(w, "  %d. At %.0f mm, %s: %s\n", i+1, d.AtMM, formatRAS(d.Position), d.Message)
	}
	for _, s := range r.Stretches {
		fmt.Fprintf(w, "  Not joined to it: %.0f mm of tube from %s to %s\n", s.LengthMM, formatRAS(s.From), formatRAS(s.To))
	}
	if r.DoubtsFile != "" {
		fmt.Fprintf(w, "Open %s in 3D Slicer to see these places\n", r.DoubtsFile)
	}
	if r.Success != nil {
		fmt.Fprintf(w, "truth    %s, with %.0f%% of the centreline followed\n", map[bool]string{true: "a success", false: "no success"}[*r.Success], 100**r.TrackedFraction)
	}
}

func ending(stop env.Cause, hadGoal bool) string {
	if stop == env.Goal {
		return "reached the end"
	}
	reason := map[env.Cause]string{
		env.ZeroMove: "the policy saw no way on", env.Stalled: "it covered nothing new", env.LeftTube: "the next step left the mask",
		env.DeadEnd: "the tube seems to end", env.LeftVolume: "the next step left the scan", env.TimeLimit: "it ran out of steps",
		env.HitWall: "the next step crossed a wall", env.MaskFull: "its path mask was full", env.NaNAction: "the policy's action was not a number",
		env.FellShort: "no tube was found that leads on",
	}[stop]
	if hadGoal {
		return fmt.Sprintf("stopped short (%v): %s", stop, reason)
	}
	return fmt.Sprintf("stopped (%v): %s", stop, reason)
}
