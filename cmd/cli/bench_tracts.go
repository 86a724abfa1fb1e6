package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/benchmark"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/track"
	"github.com/clew/clew/track/fodf"
)

func newBenchTractsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tracts",
		Short:   "Time streamlines through two crossing bundles of order-8 fODFs, in memory",
		Example: "  clew bench tracts --getter det --threads 1",
		Args:    cobra.NoArgs,
	}
	getter := cmd.Flags().String("getter", string(fodf.Probabilistic), "time the getter `NAME`: "+strings.Join(fodf.Algorithms().Names(), ", "))
	side := cmd.Flags().Int("seed-grid", 2, "put `N`×N×N seeds in each voxel of the bundles")
	dir := cmd.Flags().String("save", "", "also write the inputs to `DIR`, for Clew, MRtrix and DIPY")
	readSeconds := addSecondsFlag(cmd, benchSeconds)
	addComputeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		algorithm := fodf.Algorithm(*getter)
		if err := checkGetter(algorithm); err != nil {
			return err
		}
		minTime, err := readSeconds()
		if err := cmp.Or(err, flagBetween("--seed-grid", *side, 1, 10)); err != nil {
			return err
		}
		gpus, threads, release, err := openDevices(cmd)
		if err != nil {
			return err
		}
		defer release()
		inputs := benchmark.NewTracts(*side)
		if *dir != "" {
			if err := inputs.Save(*dir); err != nil {
				return err
			}
		}
		points, rate, err := inputs.Time(cmd.Context(), algorithm, minTime, track.PropagatorOptions{Devices: gpus, Threads: threads})
		if err != nil {
			return err
		}

		cpu := graph.NewCPU(threads)
		defer cpu.Close()
		device := append(gpus, cpu)[0].String()
		result := map[string]any{"device": device, "getter": *getter, "points": points, "points_per_s": rate}
		return printResult(cmd, result, func(w io.Writer) { fmt.Fprintf(w, "%.0f points/s on %s\n", rate, device) })
	}
	return cmd
}
