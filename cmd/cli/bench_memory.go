package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/benchmark"
	"github.com/clew/clew/graph"
)

func newBenchMemoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "memory",
		Short:   "Measure the memory of many environments on one large case, and of a stored transition, at patch 32³",
		Example: "  clew bench memory --shape 512,512,400 --batch 256",
		Args:    cobra.NoArgs,
	}
	sides := cmd.Flags().IntSlice("shape", []int{512, 512, 400}, "use a case of `X,Y,Z` voxels")
	batch := cmd.Flags().Int("batch", 256, "step `N` environments at once")
	timed(cmd, benchSeconds, func(minTime time.Duration, device graph.Device) error {
		shape, err := benchShape(*sides, 32)
		if err != nil {
			return err
		}
		if err := flagBetween("--batch", *batch, 1, maxBenchBatch); err != nil {
			return err
		}
		peak, lanes, err := benchmark.EnvMemory(cmd.Context(), shape, *batch, minTime, device)
		if err != nil {
			return err
		}
		transition, err := benchmark.TransitionBytes(cmd.Context(), device)
		if err != nil {
			return err
		}
		result := map[string]any{
			"device": device.String(), "shape": *sides, "batch": *batch,
			"peak_resident_bytes": peak, "max_lane_bytes": lanes, "transition_bytes": transition,
		}
		return printResult(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "peak resident memory: %s\n", megabytes(peak))
			fmt.Fprintf(w, "the environments' own state, with full masks: %s\n", megabytes(lanes))
			fmt.Fprintf(w, "a stored transition: %.0f bytes\n", transition)
		})
	})
	return cmd
}

func newBenchHeapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "heap",
		Short:   "Train the default recipe, and compare the memory held in the first and last tenths of the run",
		Example: "  clew bench heap --seconds 600",
		Args:    cobra.NoArgs,
	}
	timed(cmd, 600, func(minTime time.Duration, device graph.Device) error {
		usage, err := benchmark.Heap(cmd.Context(), minTime, device)
		if err != nil {
			return err
		}
		var heap, resident []int
		for _, u := range usage {
			heap, resident = append(heap, u.HeapBytes), append(resident, u.ResidentBytes)
		}
		first, last := usage[0], usage[len(usage)-1]
		result := map[string]any{
			"device": device.String(), "heap_bytes": heap, "resident_bytes": resident,
			"first_heap_bytes": first.HeapBytes, "last_heap_bytes": last.HeapBytes,
			"first_resident_bytes": first.ResidentBytes, "last_resident_bytes": last.ResidentBytes,
		}
		return printResult(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "heap in use: %s at first, %s at last\n", megabytes(first.HeapBytes), megabytes(last.HeapBytes))
			fmt.Fprintf(w, "resident: %s at first, %s at last\n", megabytes(first.ResidentBytes), megabytes(last.ResidentBytes))
		})
	})
	return cmd
}

// megabytes takes 0 for a figure that the system does not give.
func megabytes(bytes int) string {
	if bytes == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
