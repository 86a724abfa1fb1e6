//go:build linux || darwin

package cli

import (
	"io"
	"os"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/files/atomicfile"
)

// newDeafCommand writes out.csv for ever, and never looks at its context.
func newDeafCommand() *cobra.Command {
	return &cobra.Command{Use: "deaf", RunE: func(*cobra.Command, []string) error {
		return atomicfile.Write("out.csv", func(io.Writer) error { select {} })
	}}
}

const beingWritten = ".clew-*.tmp/out.csv"

func TestASignalEndsACommandThatDoesNotListen(t *testing.T) {
	t.Chdir(t.TempDir())
	writeText(t, "out.csv", "earlier")
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		changesNothing(t, func() {
			p := start(t, 0, "deaf", "--json")
			p.await(exists(beingWritten))
			require.NoError(t, p.Process.Signal(signal))
			o := p.outcome()
			o.fails(t, exitError, "interrupted")
			assert.JSONEq(t, `{"error": "interrupted"}`, o.stdout)
		})
	}
}

func TestAnotherRunsTemporaryFileIsKeptUntilItIsKilled(t *testing.T) {
	t.Chdir(t.TempDir())
	writeArrays(t, "rod.npz", rodArrays())
	p := start(t, 0, "deaf")
	p.await(exists(beingWritten))
	line(t, "track rod.npz --out rod.csv").ok(t)
	assert.True(t, exists(beingWritten)())

	require.NoError(t, p.Process.Kill())
	p.outcome()
	line(t, "track rod.npz --out rod.csv").ok(t)
	assert.False(t, exists(".clew-*")())
}
