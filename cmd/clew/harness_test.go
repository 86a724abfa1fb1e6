package main

import (
	"encoding/json"
	"strings"
	"testing"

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
	status := run(t.Context(), args, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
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

// fails requires that the run ended with the status, printed no result, and mentioned each of the phrases.
func (o outcome) fails(t *testing.T, status int, phrases ...string) {
	t.Helper()
	require.Equal(t, status, o.status, "stderr: %s", o.stderr)
	require.Empty(t, o.stdout)
	for _, phrase := range phrases {
		require.Contains(t, o.stderr, phrase)
	}
}
