package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// usageTemplate ends with the examples, so that they are what a terminal still shows of a long help.
const usageTemplate = `Usage:
{{- if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND [flags]

Commands:{{range .Commands}}{{if or .IsAvailableCommand (eq .Name "help")}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}
{{- else}}
  {{.UseLine}}
{{- end}}

Flags:
{{.Flags.FlagUsages | trimTrailingWhitespaces}}

Examples:
{{.Example}}
`

const rootExample = `  clew demo
  clew prepare --ct ct.nii.gz --seg aorta.nii.gz --out aorta.npz
  clew track aorta.npz --out aorta.mrk.json
  clew help track`

// addHelp gives root its examples, the layout of every command's help, and the command help.
func addHelp(root *cobra.Command) {
	root.Example = rootExample
	root.SetUsageTemplate(usageTemplate)
	root.SetHelpCommand(newHelpCommand())
	root.InitDefaultHelpCmd()
}

// newHelpCommand stands in for cobra's, which takes an unknown command for a success.
func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]...",
		Short:   "Show a command's flags and examples",
		Example: "  clew help train\n  clew help bench env",
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, unknown, err := cmd.Root().Find(args)
			if err != nil || len(unknown) > 0 {
				return usageErrorf("unknown command %q", strings.Join(args, " "))
			}
			topic.InitDefaultHelpFlag()
			text := cmp.Or(topic.Long, topic.Short) + "\n\n" + topic.UsageString()
			return printResult(cmd, map[string]string{"help": text}, func(w io.Writer) { fmt.Fprint(w, text) })
		},
	}
}
