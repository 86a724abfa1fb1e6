package cli

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
)

func newTrackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "track (CASE... | DIR | --ct FILE --seg FILE | --ct FILE --start X,Y,Z) [--via FILE] [--profile FILE.csv] --out PATHFILE|DIR",
		Short: "Find a tube's centreline, measure along it, and say whether to trust it",
		Long: `Find the centreline of a case's tube from its start to its end, and write it in world millimetres.

By default it takes a centred minimal path where the mask is a clean tube, and where loops are fused it
searches for the route that goes once through them all. The verdict is sure or doubtful. Each
doubt is printed with its place, and written beside the path as points for 3D Slicer, with any stretches
that could not be joined. A doubtful path is written all the same. Correct it with --via, --start and
--end, or edit it and measure it with --curve.

PATHFILE ends in one of ` + strings.Join(pathfile.WriteExtensions(), ", ") + `. Use .mrk.json for 3D Slicer.

With --out DIR it takes a cohort: cases, subject folders as 'clew prepare' does, or a folder of either. It
writes each path and profile, summary.csv and report.html, and skips what an earlier run has done. A subject
that fails is listed and the others go on; the exit status is then 1. In DIR, a file NAME.via.mrk.json,
NAME.start.mrk.json or NAME.end.mrk.json corrects a subject, and a path that you have edited is measured as it is.

With --ct and --seg it first prepares the scan, as 'clew prepare' does. With no mask it traces
the tube in the image from --start, the way that runs farther, until the tube seems to end. With
--method policy, and no mask or no --end, a policy tracks from --start until then.

With --seeds or --seed-mask in place of a start, the policy tracks both ways from every seed.`,
		Example: `  clew track subjects --out results
  clew track aorta.npz --out aorta.mrk.json --profile aorta.csv --picture aorta.png
  clew track bowel.npz --via points.mrk.json --out bowel.mrk.json
  clew track bowel.npz --curve edited.mrk.json --profile bowel.csv
  clew track --ct ct.nii.gz --seg colon.nii.gz --start -1,110,103 --out colon.vtp --straightened colon.nii.gz`,
	}
	flags := addMethodFlags(cmd, track.ByAuto, "track by this `NAME`: ")
	scan, edits, outputs := addScanFlags(cmd), addCorrectionFlags(cmd), addTrackOutputs(cmd)
	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		if len(flags.methods) > 1 {
			return usageErrorf("--method: track takes one method; 'clew eval' compares several")
		}
		if args = expandPatterns(args); isCohort(args, outputs.path) {
			return trackCohort(cmd, args, outputs.path, flags, scan, device)
		}
		set := outputsOf(cmd)
		defer set.Discard()
		if err := cmp.Or(scan.check(cmd, args), edits.check(cmd, scan), outputs.check(cmd, set, scan)); err != nil {
			return err
		}
		trackers, err := flags.trackers(cmd, device)
		if err != nil {
			return err
		}
		t, err := trackOne(cmd, trackers[0], flags, scan, edits)
		if err != nil {
			return err
		}
		result, err := outputs.write(cmd, set, t.Figure, scan)
		if err != nil {
			return err
		}
		return printResult(cmd, result, func(w io.Writer) { result.print(w, t.Case.Seg != nil, !t.explored) })
	})
	addSeedMode(cmd, flags, scan)
	return cmd
}

// tracked is one path, with its case and, if that has a mask, its profile.
type tracked struct {
	track.Figure
	explored bool // it had no goal
}

func trackOne(cmd *cobra.Command, tracker track.Tracker, flags *methodFlags, scan *scanFlags, given *correctionFlags) (t tracked, err error) {
	edits, err := given.read(cmd)
	if err != nil {
		return t, err
	}
	if scan.caseFile == "" { // its ends choose the piece of the mask
		scan.subject.Start, scan.subject.End, edits.Start, edits.End = edits.Start, edits.End, nil, nil
		t.explored = edits.Via == nil && tracker.Explores(scan.subject)
	}
	if t.Case, err = scan.read(cmd, tracker, flags); err != nil {
		return t, err
	}
	if t.explored {
		t.Path, err = tracker.Explore(cmd.Context(), t.Case, t.Case.Start)
	} else {
		t.Case, t.Path, err = tracker.Correct(cmd.Context(), t.Case, edits)
	}
	if err == nil && t.Case.Seg != nil {
		t.Profile, err = track.Measure(cmd.Context(), t.Case, t.Path)
	}
	return t, err
}
