package cli

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

func newTrackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "track (CASE | --ct FILE --seg FILE | --ct FILE --start X,Y,Z) [--policy RUN|FILE] [--seeds FILE] --out PATHFILE",
		Short: "Find a tube's centreline, and say whether to trust it",
		Long: `Find the centreline of a case's tube from its start to its end, and write it in world millimetres.

By default it takes a centred minimal path where the mask is a clean tube, and where loops are fused it
searches for the route that goes once through them all. The verdict is sure or doubtful. Each
doubt is printed with its place, and written beside the path as points for 3D Slicer, with any stretches
that could not be joined. A doubtful path is written all the same.

PATHFILE ends in one of ` + strings.Join(pathfile.WriteExtensions(), ", ") + `. Use .mrk.json for 3D Slicer.

With --ct and --seg it first prepares the scan, as 'clew prepare' does. With no mask it traces
the tube in the image from --start, the way that runs farther, until the tube seems to end. With
--method policy, and no mask or no --end, a policy tracks from --start until then.

With --seeds or --seed-mask in place of a start, the policy tracks both ways from every seed.`,
		Example: `  clew track aorta.npz --out aorta.mrk.json --picture aorta.png
  clew track aorta.npz --policy run --out aorta.mrk.json
  clew track --ct ct.nii.gz --seg colon.nii.gz --start -1,110,103 --out colon.mrk.json`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := addMethodFlags(cmd, track.ByAuto, "track by this `NAME`: ")
	scan, outputs := addScanFlags(cmd), addTrackOutputs(cmd)
	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		if len(flags.methods) > 1 {
			return usageErrorf("--method: track takes one method; 'clew eval' compares several")
		}
		set := outputsOf(cmd)
		defer set.Discard()
		if err := cmp.Or(scan.check(cmd, args), outputs.check(cmd, set)); err != nil {
			return err
		}
		trackers, err := flags.trackers(cmd, device)
		if err != nil {
			return err
		}
		var c *volume.Case
		if len(args) == 0 {
			c, err = scan.read(cmd, trackers[0])
		} else {
			c, err = flags.readCase(cmd, args[0])
		}
		if err != nil {
			return err
		}
		var path track.Path
		explores := len(args) == 0 && trackers[0].Explores(scan.subject)
		if explores {
			path, err = trackers[0].Explore(cmd.Context(), c, c.Start)
		} else {
			path, err = trackers[0].Follow(cmd.Context(), c)
		}
		if err != nil {
			return err
		}
		result, err := outputs.write(cmd, set, c, path)
		if err != nil {
			return err
		}
		return printResult(cmd, result, func(w io.Writer) { result.print(w, c.Seg != nil, !explores) })
	})
	addSeedMode(cmd, flags, scan)
	return cmd
}
