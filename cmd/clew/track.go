package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/report"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func newTrackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "track (CASE | --ct FILE [--seg FILE] --start X,Y,Z) [--policy RUN|FILE] [--seeds FILE] --out PATHFILE",
		Short: "Follow a case's tube from its start, and write the path",
		Long: `Follow a case's tube from its start toward its end, and write the path in world millimetres.

PATHFILE is a .mrk.json for 3D Slicer, or a .csv, .vtk, .tck, .trk or .trx.
A path that stops short is written all the same, and the reason is printed.

With --ct it prepares the scan as the policy's own cases were, and tracks from --start until the tube
seems to end, or to --end. It needs a mask only if the policy does.

With --seeds or --seed-mask in place of a start, the policy tracks both ways from every seed.

The geodesic method needs no policy: it takes the cheapest way that keeps off walls.`,
		Example: `  clew track aorta.npz --policy run --out aorta.mrk.json
  clew track aorta.npz --method geodesic --out aorta.mrk.json --picture aorta.png
  clew track --ct ct.nii.gz --seg colon.nii.gz --start -1,110,103 --out colon.mrk.json`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := addMethodFlags(cmd, "track by this `NAME`: policy, geodesic or random")
	scan := addScanFlags(cmd)
	out := cmd.Flags().String("out", "", "write the path to `PATHFILE`")
	pngFile := cmd.Flags().String("picture", "", "draw the path in 3D and over three slices in this .png `FILE`")
	gifFile := cmd.Flags().String("gif", "", "animate the episode in this .gif `FILE`")
	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		if *out == "" {
			return usageErrorf("--out is required: name a .mrk.json, .csv, .vtk, .tck, .trk or .trx file")
		}
		if err := pathfile.CheckExtension(*out); err != nil {
			return usageErrorf("--out: %w", err)
		}
		if len(flags.methods) > 1 {
			return usageErrorf("--method: track takes one method; 'clew eval' compares several")
		}
		if err := cmp.Or(scan.check(cmd, args), checkOutputFlag(cmd, "picture", ".png"), checkOutputFlag(cmd, "gif", ".gif"), checkWritable(*out)); err != nil {
			return err
		}
		trackers, err := flags.trackers(cmd, device)
		if err != nil {
			return err
		}
		var c *volume.Case
		var path track.Path
		if len(args) == 0 {
			c, path, err = scan.track(cmd, trackers[0])
		} else if c, err = flags.readCase(cmd, args[0]); err == nil {
			path, err = trackers[0].Follow(cmd.Context(), c)
		}
		if err != nil {
			return err
		}
		if err := pathfile.Write(*out, [][]volume.World{path.World(c.Affine)}, pathfile.WithGrid(c.Shape, c.Affine)); err != nil {
			return err
		}
		if err := writeFigure(cmd.Context(), track.Figure{Case: c, Path: path}, *pngFile, *gifFile); err != nil {
			return err
		}

		result := struct {
			Out    string       `json:"out"`
			Method track.Method `json:"method"`
			report.Episode
		}{*out, trackers[0].Method, report.NewEpisode(c, path)}
		return printResult(cmd, result, func(w io.Writer) {
			inside := ""
			if c.Seg != nil {
				inside = fmt.Sprintf(" %.1f%% inside the mask,", 100*path.Metrics.InsideFraction)
			}
			fmt.Fprintf(w, "Wrote %s: %d points, %.0f mm,%s %s\n", *out, len(path.Points), path.Metrics.LengthMM, inside, ending(path.Stop, len(args) == 1 || scan.subject.End != nil))
		})
	})
	addSeedMode(cmd, flags, scan)
	return cmd
}

func ending(stop env.Cause, hadGoal bool) string {
	if stop == env.Goal {
		return "reached the end"
	}
	reason := map[env.Cause]string{
		env.ZeroMove: "the policy saw no way on", env.Stalled: "it covered nothing new", env.LeftTube: "the next step left the mask",
		env.DeadEnd: "the tube seems to end", env.LeftVolume: "the next step left the scan", env.TimeLimit: "it ran out of steps",
		env.MaskFull: "its path mask was full", env.NaNAction: "the policy's action was not a number",
	}[stop]
	if hadGoal {
		return fmt.Sprintf("stopped short (%v): %s", stop, reason)
	}
	return fmt.Sprintf("stopped (%v): %s", stop, reason)
}

// writeFigure writes those of the two files that have a name.
func writeFigure(ctx context.Context, figure track.Figure, pngFile, gifFile string) error {
	if pngFile != "" {
		if err := figure.WritePNG(pngFile); err != nil {
			return err
		}
	}
	if gifFile != "" {
		return figure.WriteGIF(ctx, gifFile)
	}
	return nil
}
