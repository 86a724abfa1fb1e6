package cli

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/phantom"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain rollout|update [CASE|DIR]...",
		Short: "Show the plan of a training program: its steps, buffers, copies and waits",
		Long: `Show the plan of a training program: its steps, buffers, copies and waits.

A run of the rollout is one step of every environment, and a run of the update is one minibatch.
With no cases the plan is for one phantom. Under mpirun it is rank 0's, with the exchanges between ranks.`,
		Example:   "  clew explain rollout --summary\n  clew explain update --svg plan.svg --profile",
		ValidArgs: []string{"rollout", "update"},
		Args:      cobra.MinimumNArgs(1),
	}
	readConfig := addConfigFlags(cmd)
	svg := cmd.Flags().String("svg", "", "draw the memory plan in this `FILE`")
	profile := cmd.Flags().Bool("profile", false, "also run the program, and time each step")
	summary := cmd.Flags().Bool("summary", false, "leave out the tables of steps and buffers")

	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		if args[0] != "rollout" && args[0] != "update" {
			return usageErrorf("there is no program %q: use rollout or update", args[0])
		}
		draws := *svg != "" && groupOf(cmd).Rank() == 0
		if draws {
			if err := outputsOf(cmd).CheckNamed(*svg); err != nil {
				return err
			}
		}
		config, err := sharedConfig(cmd, readConfig, device)
		if err != nil {
			return err
		}
		cases, err := casesOrPhantom(cmd, args[1:])
		if err != nil {
			return err
		}
		trainer, err := train.New(cases, config, train.Options{Device: device, Group: groupOf(cmd)})
		if err != nil {
			return err
		}
		defer trainer.Close()
		program, update := trainer.Programs()
		if args[0] == "update" {
			program = update
		}

		result := explained{Explanation: program.Explain()}
		if *profile {
			if result.Profile, err = profileOf(cmd.Context(), trainer, program); err != nil {
				return err
			}
		}
		if draws {
			err := atomicfile.Write(*svg, func(w io.Writer) error {
				_, err := io.WriteString(w, result.SVG())
				return err
			})
			if err != nil {
				return err
			}
		}
		return printResult(cmd, result, func(w io.Writer) { result.print(w, *summary) })
	})
	return cmd
}

func casesOrPhantom(cmd *cobra.Command, args []string) ([]*volume.Case, error) {
	if len(args) > 0 {
		return readCases(cmd, args)
	}
	c, err := phantom.Generate(phantom.Options{})
	return []*volume.Case{c}, err
}

// profileOf first does an iteration, so that the update has real transitions to work on.
func profileOf(ctx context.Context, trainer *train.Trainer, program *graph.Program) ([]graph.Timing, error) {
	const runs = 9
	if _, err := trainer.Iterate(ctx); err != nil {
		return nil, err
	}
	return program.Profile(ctx, runs)
}

type explained struct {
	*graph.Explanation
	Profile []graph.Timing `json:"profile,omitempty"`
}

func (e explained) print(w io.Writer, summary bool) {
	if summary {
		fmt.Fprint(w, e.Summary())
	} else {
		fmt.Fprint(w, e.Explanation)
	}
	if e.Profile == nil {
		return
	}
	var total time.Duration
	for _, t := range e.Profile {
		total += t.Time
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nThe steps take %v together\ntime\tshare\tstep\tkernel\tnode\n", total)
	for _, t := range e.Profile {
		fmt.Fprintf(table, "%v\t%.1f%%\t%d\t%s\t%v\n", t.Time, 100*float64(t.Time)/float64(max(total, 1)), t.Step, t.Kernel, t.Label())
	}
	table.Flush()
}
