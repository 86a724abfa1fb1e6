//go:build !mpi

package ranks

import (
	"errors"
	"time"
)

func startMPI(time.Duration) (Transport, error) {
	return nil, errors.New("an MPI launcher started this process, but it was built without MPI, so each rank would do the whole job: " +
		"build it with -tags mpi, or run it without the launcher")
}
