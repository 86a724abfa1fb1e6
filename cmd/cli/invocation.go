package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"
)

// An invocation is one command line. It ends once, with one JSON value if that was asked for.
type invocation struct {
	args           []string
	stdout, stderr io.Writer

	json     atomic.Pointer[[]byte] // the result, which waits here in case an error follows it
	patience atomic.Int32
	once     sync.Once
	status   int
}

type invocationKey struct{}

func invocationOf(cmd *cobra.Command) *invocation {
	return cmd.Context().Value(invocationKey{}).(*invocation)
}

// execute runs the command line, and returns the exit status.
func (v *invocation) execute(ctx context.Context, root *cobra.Command) int {
	root.SetArgs(append([]string{}, v.args...)) // cobra reads os.Args in place of nil
	root.SetOut(v.stdout)
	root.SetErr(v.stderr)
	// Cobra's own errors have no type, but all of them come before a command starts.
	started := false
	instrument(root, &started)

	cmd, err := root.ExecuteContextC(context.WithValue(ctx, invocationKey{}, v))
	if err != nil && !started {
		err = usageError{err}
	}
	return v.end(err, cmd.CommandPath())
}

// end prints the outcome of a command, unless one has been printed, and returns the exit status.
func (v *invocation) end(err error, command string) int {
	v.once.Do(func() {
		message, hint := "", ""
		switch {
		case err == nil:
		case errors.As(err, new(usageError)):
			v.status, message, hint = exitUsage, err.Error(), fmt.Sprintf("Run '%s --help' for usage.\n", command)
		case errors.Is(err, context.Canceled):
			v.status, message = exitError, "interrupted"
		default:
			v.status, message = exitError, err.Error()
		}
		if errors.Is(err, errReported) {
			return
		}
		if printErr := v.printJSON(message); printErr != nil && err == nil {
			v.status, message = exitError, "print the result: "+printErr.Error()
		}
		if v.status != exitOK {
			fmt.Fprintf(v.stderr, "clew: %s\n%s", message, hint)
		}
	})
	return v.status
}

// printJSON prints the result, if one is waiting, and under --json the message of a failure as its key "error".
func (v *invocation) printJSON(message string) (err error) {
	var result []byte
	if waiting := v.json.Load(); waiting != nil {
		result = *waiting
	}
	if v.status != exitOK && wantsJSON(v.args) {
		object := map[string]any{}
		decoder := json.NewDecoder(bytes.NewReader(result))
		decoder.UseNumber()
		_ = decoder.Decode(&object) // with no result, the error stands alone
		object["error"] = message
		if result, err = encodeJSON(object); err != nil {
			return err
		}
	}
	if result != nil {
		_, err = v.stdout.Write(result)
	}
	return err
}

// wantsJSON reads the arguments themselves, since parsing stops at the first bad flag.
func wantsJSON(args []string) (wanted bool) {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	for _, arg := range args {
		if name, value, hasValue := strings.Cut(arg, "="); name == "--"+jsonFlag {
			wanted, _ = strconv.ParseBool(value)
			wanted = wanted || !hasValue
		}
	}
	return wanted
}
