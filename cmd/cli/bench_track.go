package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/clew/clew/cmd/cli/internal/benchmark"
)

func newBenchTrackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "track",
		Short:   "Time the way from a synthetic scan's files to the path through its fused loops",
		Example: "  clew bench track --shape 256,256,300",
		Args:    cobra.NoArgs,
	}
	sizes := cmd.Flags().IntSlice("shape", []int{512, 512, 600}, "use a scan of `X,Y,Z` voxels, each 0.8 × 0.8 × 1 mm")
	onHost(cmd, func(cmd *cobra.Command, _ []string) error {
		shape, err := benchShape(*sizes, 96)
		if err != nil {
			return err
		}
		r, err := benchmark.Track(cmd.Context(), shape)
		if err != nil {
			return err
		}
		return printResult(cmd, r, func(w io.Writer) {
			fmt.Fprintf(w, "%s voxels in %.1f s, of which preparing took %.1f\n", formatSizes(*sizes), r.Seconds, r.PrepareSeconds)
			fmt.Fprintf(w, "The path is %.0f mm of the tube's %.0f, by %s, and %s\n", r.LengthMM, r.TrueLengthMM, r.Method, r.Verdict)
		})
	})
	return cmd
}
