package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/benchmark"
)

func newBenchPrepareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "prepare",
		Short:   "Time making a case at 1.5 mm from a synthetic scan and mask in memory",
		Example: "  clew bench prepare --shape 256,256,300",
		Args:    cobra.NoArgs,
	}
	sizes := cmd.Flags().IntSlice("shape", []int{512, 512, 600}, "use a scan of `X,Y,Z` voxels, each 0.8 × 0.8 × 1 mm")
	dir := cmd.Flags().String("save", "", "also write the inputs and the case to `DIR`, as scan.npz and case.npz")
	onHost(cmd, func(cmd *cobra.Command, _ []string) error {
		shape, err := benchShape(*sizes, 96)
		if err != nil {
			return err
		}
		seconds, err := benchmark.Prepare(cmd.Context(), shape, *dir)
		if err != nil {
			return err
		}
		result := map[string]any{"seconds": seconds, "voxels": shape.Len(), "shape": *sizes}
		return printResult(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "%s voxels in %.2f s, %.1f ns each\n", formatSizes(*sizes), seconds, 1e9*seconds/float64(shape.Len()))
		})
	})
	return cmd
}
