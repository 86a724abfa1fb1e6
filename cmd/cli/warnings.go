package cli

import (
	"github.com/spf13/cobra"

	"github.com/clew/clew/track/pathfile"
	"github.com/clew/clew/volume"
)

// pathWarnings prints what reading a path file had to assume.
func pathWarnings(cmd *cobra.Command) pathfile.Option {
	return pathfile.WithWarnings(func(message string) { warnf(cmd, "%s", message) })
}

// warnOfVolume shows what reading a volume's file had to assume.
func warnOfVolume(cmd *cobra.Command, file string, v *volume.Volume) {
	for _, warning := range v.Warnings {
		warnf(cmd, "%s: %s", file, warning)
	}
}
