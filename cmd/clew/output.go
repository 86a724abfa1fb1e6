package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

const jsonFlag = "json"

// printResult prints what a command found: value under --json, and otherwise what text writes.
// A command calls it once, and writes nothing else to standard output.
func printResult(cmd *cobra.Command, value any, text func(w io.Writer)) error {
	var out bytes.Buffer
	if asJSON, _ := cmd.Flags().GetBool(jsonFlag); asJSON {
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(value); err != nil {
			return fmt.Errorf("print the result: %w", err)
		}
	} else {
		text(&out)
	}
	if _, err := out.WriteTo(cmd.OutOrStdout()); err != nil {
		return fmt.Errorf("print the result: %w", err)
	}
	return nil
}

// notef tells the user, in a line on standard error, what a command is doing or has chosen.
func notef(cmd *cobra.Command, format string, args ...any) {
	w := cmd.ErrOrStderr()
	if isTerminal(w) {
		fmt.Fprint(w, eraseLine) // a progress bar may be on this line; its next update draws it again
	}
	fmt.Fprintln(w, fmt.Sprintf(format, args...))
}

// warnf reports something suspect that does not stop the command.
func warnf(cmd *cobra.Command, format string, args ...any) {
	notef(cmd, "warning: %s", fmt.Sprintf(format, args...))
}
