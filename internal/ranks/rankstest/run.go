//go:build !mpi

package rankstest

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/ranks"
)

// Run calls job on each of some ranks, and requires that none fails. The test does nothing else of note: under the
// tag mpi each rank is a process that runs the whole test.
func Run(t *testing.T, size int, job func(*ranks.Group)) {
	require.NoError(t, errors.Join(Goroutines(Loopback(size), time.Minute, func(g *ranks.Group) error { job(g); return nil })...))
}
