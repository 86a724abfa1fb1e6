package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/trace"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

func newReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay CASE TRACE.json",
		Short: "Run recorded actions on a case, and print what comes of each",
		Long: `Run recorded actions on a case, and print what comes of each.

A trace holds "params", which override the rules' settings, and "episodes", each with a "start" voxel
as (z, y, x), "toward" ("end" or "start") and "steps" with an "action". With --json the trace is printed
with every result filled in, to compare with another implementation: pos, reward, terms, done, cause,
path_voxels, final_coverage (Dice, on the last step) and obs_digest (for each channel, the sum of
value[i] · (i%251 + 1)), all from before any reset.`,
		Example: "  clew replay case.npz trace.json --json",
		Args:    cobra.ExactArgs(2),
	}
	name := cmd.Flags().String("rules", "reference", "use the rules `NAME`: "+strings.Join(env.RuleSets(), ", "))
	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		rules, err := env.RulesNamed(*name)
		if err != nil {
			return usageErrorf("--%w", err)
		}
		recorded, err := trace.Read(args[1], rules)
		if err != nil {
			return err
		}
		c, err := volume.ReadCase(args[0])
		if err != nil {
			return err
		}
		replayed, err := recorded.Replay(c, rules, device)
		if err != nil {
			return fmt.Errorf("trace %s: %w", args[1], err)
		}
		for i, e := range replayed.Episodes {
			if given := len(recorded.Episodes[i].Steps); len(e.Steps) < given {
				warnf(cmd, "episode %d ended after %d of its %d steps; the rest are left out", i, len(e.Steps), given)
			}
		}
		return printResult(cmd, replayed, func(w io.Writer) { printSteps(w, replayed) })
	})
	return cmd
}

func printSteps(w io.Writer, t trace.Trace) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "episode\tstep\tposition\treward\tpath voxels\tstate")
	for i, e := range t.Episodes {
		for j, s := range e.Steps {
			fmt.Fprintf(table, "%d\t%d\t%v\t%.4f\t%d\t%s\n", i, j, s.Position, s.Reward, s.PathVoxels, s.Cause)
		}
	}
	table.Flush()
}
