package cli

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
)

// An outcome is what one run of the command line left behind.
type outcome struct {
	status         int
	stdout, stderr string
}

// clew runs the command line in this process.
func clew(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Run(t.Context(), args, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	return (&invocation{args: args, stdout: stdout, stderr: stderr}).execute(ctx, root)
}

// ok requires that the run succeeded.
func (o outcome) ok(t *testing.T) outcome {
	t.Helper()
	require.Equal(t, exitOK, o.status, "stderr: %s", o.stderr)
	return o
}

// decode requires that the run succeeded and printed exactly one JSON value, and stores that in value.
func (o outcome) decode(t *testing.T, value any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(o.ok(t).stdout), value), "stdout: %s", o.stdout)
}

// fails requires that the run ended with the status, printed no result but its error under --json, and mentioned each of the phrases.
func (o outcome) fails(t *testing.T, status int, phrases ...string) {
	t.Helper()
	require.Equal(t, status, o.status, "stderr: %s", o.stderr)
	if o.stdout != "" {
		var value map[string]string
		require.NoError(t, json.Unmarshal([]byte(o.stdout), &value), "stdout: %s", o.stdout)
		require.Len(t, value, 1)
		require.NotEmpty(t, value["error"])
		require.Contains(t, o.stderr, value["error"])
	}
	for _, phrase := range phrases {
		require.Contains(t, o.stderr, phrase)
	}
}
