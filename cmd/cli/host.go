package cli

import (
	"runtime"

	"github.com/spf13/cobra"
)

// onHost gives the compute flags to a command whose work has no GPU code, and makes it run on --threads threads.
func onHost(cmd *cobra.Command, run func(cmd *cobra.Command, args []string) error) {
	addComputeFlags(cmd)
	cmd.Flags().Lookup(deviceFlag).Usage = "taken for the sake of scripts; this command computes on the CPU"
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threadsOf(cmd)))
		return run(cmd, args)
	}
}
