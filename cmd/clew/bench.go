package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/benchmark"
	"github.com/clew/clew/internal/setting"
)

// maxBenchBatch keeps a batch of 32³ observations under 2 GB.
const maxBenchBatch = 4096

func newBenchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "bench", Short: "Time the environment, a network or training on this machine"}
	cmd.AddCommand(newBenchEnvCommand(), newBenchNetCommand(), newBenchTrainCommand())
	return cmd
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
	onDevice(cmd, func(cmd *cobra.Command, _ []string, device graph.Device) error {
		if err := setting.Between("--size", *size, 32, 768); err != nil {
			return usageErrorf("%w", err)
		}
		if err := setting.Between("--batch", *batch, 1, maxBenchBatch); err != nil {
			return usageErrorf("%w", err)
		}
		rate, err := benchmark.Env(cmd.Context(), *size, *batch, device)
		if err != nil {
			return err
		}
		return printRate(cmd, device, rate, map[string]any{"size": *size, "batch": *batch})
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
	onDevice(cmd, func(cmd *cobra.Command, _ []string, device graph.Device) error {
		rate, err := benchmark.Train(cmd.Context(), device)
		if err != nil {
			return err
		}
		return printRate(cmd, device, rate, map[string]any{})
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
	name := cmd.Flags().String("net", "strided", "time the network `NAME`: small, strided or navigator")
	batch := cmd.Flags().Int("batch", 64, "use `N` observations")
	onDevice(cmd, func(cmd *cobra.Command, _ []string, device graph.Device) error {
		if err := setting.Between("--batch", *batch, 1, maxBenchBatch); err != nil {
			return usageErrorf("%w", err)
		}
		forward, both, err := benchmark.Net(cmd.Context(), *name, *batch, device)
		if err != nil {
			return err
		}
		result := map[string]any{
			"device": device.String(), "net": *name, "batch": *batch, "forward_ms": forward, "forward_backward_ms": both,
		}
		return printResult(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "%s, batch %d, on %v: forward %.2f ms, with backward %.2f ms\n", *name, *batch, device, forward, both)
		})
	})
	return cmd
}
