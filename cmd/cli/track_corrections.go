package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clew/clew/track"
	"github.com/clew/clew/track/pathfile"
)

// correctionFlags are what the user says of one path.
type correctionFlags struct {
	start, end positionValue
	via, curve string
}

func addCorrectionFlags(cmd *cobra.Command) *correctionFlags {
	f, flags := new(correctionFlags), cmd.Flags()
	flags.Var(&f.start, "start", "where the path begins, in RAS mm or as a file of one point")
	flags.Var(&f.end, "end", "where it is to end, likewise; needs a mask")
	flags.StringVar(&f.via, "via", "", "pass through the points in this `FILE`, in their order")
	flags.StringVar(&f.curve, "curve", "", "measure the curve in this path `FILE`, with no tracking; --out is then optional")
	return f
}

func (f *correctionFlags) check(cmd *cobra.Command, scan *scanFlags) error {
	for _, name := range []string{"via", "curve"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return usageErrorf("--%s is empty: name a file of points", name)
		}
	}
	if !scan.hasMask() {
		return refuseFlags(cmd, "needs a mask: give --seg", "via", "curve")
	}
	if f.curve != "" {
		return refuseFlags(cmd, "does not go with --curve, which is measured as it is", "via", "start", "end", "method", "policy", "rollouts", "raw-steps")
	}
	return nil
}

func (f *correctionFlags) read(cmd *cobra.Command) (edits track.Corrections, err error) {
	var failures [4]error
	edits.Start, failures[0] = f.start.read(cmd, "start")
	edits.End, failures[1] = f.end.read(cmd, "end")
	if f.via != "" {
		if edits.Via, err = track.ReadVia(f.via, pathWarnings(cmd)); err != nil {
			failures[2] = fmt.Errorf("--via: %w", err)
		}
	}
	if f.curve != "" {
		if edits.Curve, err = pathfile.ReadOne(f.curve, pathWarnings(cmd)); err != nil {
			failures[3] = fmt.Errorf("--curve: %w", err)
		}
	}
	return edits, cmp.Or(failures[:]...)
}
