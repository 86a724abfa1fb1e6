package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

const jsonFlag = "json"

// printResult prints what a command found: value under --json, and otherwise what text writes.
// A command calls it once, and writes nothing else to standard output. If it then fails, value must be an object.
func printResult(cmd *cobra.Command, value any, text func(w io.Writer)) (err error) {
	if asJSON, _ := cmd.Flags().GetBool(jsonFlag); !asJSON {
		var out bytes.Buffer
		text(&out)
		_, err = out.WriteTo(cmd.OutOrStdout())
	} else if groupOf(cmd).Rank() == 0 {
		var encoded []byte
		encoded, err = encodeJSON(value)
		invocationOf(cmd).json.Store(&encoded)
	}
	if err != nil {
		return fmt.Errorf("print the result: %w", err)
	}
	return nil
}

func encodeJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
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
