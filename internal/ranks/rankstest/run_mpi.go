//go:build mpi

package rankstest

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/ranks"
)

// Run starts this test again under mpirun, and there calls job.
func Run(t *testing.T, size int, job func(*ranks.Group)) {
	if os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		require.NoError(t, ranks.Launched(guarded(func(g *ranks.Group) error { job(g); return nil })))
		return
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	out, err := Mpirun(t, "-n", strconv.Itoa(size), os.Args[0], "-test.v", "-test.run", pattern).CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Equal(t, size, strings.Count(string(out), "--- PASS: "+t.Name()+" "), "%s", out)
}

// Mpirun returns a command for Open MPI's launcher under OpenMPISettings. A job that hangs is ended after five minutes.
func Mpirun(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "mpirun", args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	cmd.Env = append(os.Environ(), OpenMPISettings(t)...)
	return cmd
}
