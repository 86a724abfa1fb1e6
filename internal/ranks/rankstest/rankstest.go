// Package rankstest runs a test's work on several ranks of one host: as goroutines, or under the build tag mpi as the
// processes of a real mpirun.
package rankstest

import (
	"errors"
	"sync"
	"time"

	"github.com/clew/clew/internal/ranks"
)

// Goroutines runs a job over the transports, and returns each rank's error.
func Goroutines(transports []ranks.Transport, patience time.Duration, job func(*ranks.Group) error) []error {
	errs := make([]error, len(transports))
	var all sync.WaitGroup
	for rank, t := range transports {
		all.Go(func() { errs[rank] = ranks.Run(t, patience, guarded(job)) })
	}
	all.Wait()
	return errs
}

// guarded turns a failed require, which ends its goroutine, into an error that ends the other ranks too.
func guarded(job func(*ranks.Group) error) func(*ranks.Group) error {
	return func(g *ranks.Group) error {
		err, ended := errors.New("a requirement of the test failed"), make(chan struct{})
		go func() {
			defer close(ended)
			err = job(g)
		}()
		<-ended
		return err
	}
}
