package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/cmd/cli/internal/benchmark"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

// maxBenchBatch keeps a batch of 32³ observations under 2 GB.
const maxBenchBatch = 4096

func newBenchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "bench",
		Short:   "Measure speed and memory on this machine",
		Example: "  clew bench env\n  clew bench train --threads 1",
	}
	cmd.AddCommand(newBenchEnvCommand(), newBenchNetCommand(), newBenchTrainCommand(), newBenchMLPCommand())
	cmd.AddCommand(newBenchMemoryCommand(), newBenchHeapCommand(), newBenchPrepareCommand(), newBenchTrackCommand(), newBenchTractsCommand())
	return cmd
}

// benchSeconds is how long a benchmark of speed measures, unless told otherwise.
const benchSeconds = 2

// addSecondsFlag gives cmd --seconds.
func addSecondsFlag(cmd *cobra.Command, seconds float64) (read func() (time.Duration, error)) {
	cmd.Flags().Float64Var(&seconds, "seconds", seconds, "measure for at least `S` seconds; 0 times a single round")
	return func() (time.Duration, error) {
		return time.Duration(seconds * float64(time.Second)), flagBetween("--seconds", seconds, 0, 3600)
	}
}

// timed gives cmd --seconds, with its default, and makes it run on the device that the compute flags ask for.
func timed(cmd *cobra.Command, seconds float64, run func(minTime time.Duration, device graph.Device) error) {
	readSeconds := addSecondsFlag(cmd, seconds)
	onDevice(cmd, func(_ *cobra.Command, _ []string, device graph.Device) error {
		minTime, err := readSeconds()
		if err != nil {
			return err
		}
		return run(minTime, device)
	})
}

// benchShape returns the shape that --shape gives as X,Y,Z.
func benchShape(sizes []int, least int) (shape volume.Shape, err error) {
	if len(sizes) != len(shape) {
		return shape, usageErrorf("--shape needs three numbers, as X,Y,Z, but has %d", len(sizes))
	}
	for axis, size := range sizes {
		shape[2-axis], err = size, cmp.Or(err, flagBetween("a side of --shape", size, least, 1024))
	}
	return shape, err
}

func newBenchEnvCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "env",
		Short:   "Time the reference rules at patch 32³, with random actions, resets and observations",
		Example: "  clew bench env --size 256 --batch 16",
		Args:    cobra.NoArgs,
	}
	size := cmd.Flags().Int("size", 256, "use a case of `N` voxels a side")
	batch := cmd.Flags().Int("batch", 16, "step `N` environments at once")
	timed(cmd, benchSeconds, func(minTime time.Duration, device graph.Device) error {
		if err := flagBetween("--size", *size, 32, 768); err != nil {
			return err
		}
		if err := flagBetween("--batch", *batch, 1, maxBenchBatch); err != nil {
			return err
		}
		rate, err := benchmark.Env(cmd.Context(), *size, *batch, minTime, device)
		if err != nil {
			return err
		}
		return printRate(cmd, device, rate, map[string]any{"size": *size, "batch": *batch, "bytes_per_step": benchmark.ObservationBytes})
	})
	return cmd
}

func newBenchTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "train",
		Short:   "Time whole PPO iterations of the default recipe on phantoms",
		Example: "  clew bench train --threads 1",
		Args:    cobra.NoArgs,
	}
	path := cmd.Flags().String("config", "", "time the settings in this TOML `FILE` instead")
	timed(cmd, benchSeconds, func(minTime time.Duration, device graph.Device) (err error) {
		config := train.DefaultConfig()
		if cmd.Flags().Changed("config") {
			if config, err = train.ReadConfig(*path); err != nil {
				return err
			}
		}
		rate, flops, err := benchmark.Train(cmd.Context(), config, minTime, device)
		if err != nil {
			return err
		}
		return printRate(cmd, device, rate, map[string]any{"flops_per_step": flops})
	})
	return cmd
}

func printRate(cmd *cobra.Command, device graph.Device, rate float64, result map[string]any) error {
	result["device"], result["steps_per_s"] = device.String(), rate
	return printResult(cmd, result, func(w io.Writer) { fmt.Fprintf(w, "%.0f steps/s on %v\n", rate, device) })
}

func newBenchNetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "net",
		Short:   "Time a policy network, forward and with its gradients",
		Example: "  clew bench net --net navigator --batch 64",
		Args:    cobra.NoArgs,
	}
	name := cmd.Flags().String("net", "strided", "time the network `NAME`: "+strings.Join(agent.Networks(), ", "))
	batch := cmd.Flags().Int("batch", 64, "use `N` observations")
	timed(cmd, benchSeconds, func(minTime time.Duration, device graph.Device) error {
		if err := flagBetween("--batch", *batch, 1, maxBenchBatch); err != nil {
			return err
		}
		if _, err := agent.FootprintOf(*name, env.Reference().Geometry); err != nil {
			return usageErrorf("--net: %w", err)
		}
		forward, both, err := benchmark.Net(cmd.Context(), *name, *batch, minTime, device)
		if err != nil {
			return err
		}
		result := map[string]any{
			"device": device.String(), "net": *name, "batch": *batch, "forward_ms": forward.MS, "forward_backward_ms": both.MS,
			"forward_flops": forward.FLOPs, "forward_backward_flops": both.FLOPs,
		}
		return printResult(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "%s, batch %d, on %v: forward %.2f ms, with backward %.2f ms\n", *name, *batch, device, forward.MS, both.MS)
		})
	})
	return cmd
}

func newBenchMLPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mlp",
		Short:   "Time the gradients of a 784-256-256-10 classifier in stock Gorgonia ops, at batch 256",
		Example: "  clew bench mlp\n  clew bench mlp --tape",
		Args:    cobra.NoArgs,
	}
	tape := cmd.Flags().Bool("tape", false, "run the graph on Gorgonia's TapeMachine, on the CPU")
	timed(cmd, benchSeconds, func(minTime time.Duration, device graph.Device) (err error) {
		var pass benchmark.Pass
		on := device.String()
		if *tape {
			on = "Gorgonia's TapeMachine"
			pass, err = benchmark.MLPOnTape(cmd.Context(), minTime)
		} else {
			pass, err = benchmark.MLP(cmd.Context(), minTime, device)
		}
		if err != nil {
			return err
		}
		result := map[string]any{"device": on, "forward_backward_ms": pass.MS, "forward_backward_flops": pass.FLOPs}
		return printResult(cmd, result, func(w io.Writer) { fmt.Fprintf(w, "forward and backward %.2f ms on %s\n", pass.MS, on) })
	})
	return cmd
}
