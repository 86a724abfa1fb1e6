// Package ranks lets the processes of one job exchange data, and ends the job when one of them fails.
//
// Every exchange is started and then polled, so none can block for ever. Beside the exchanges, rank 0 and each other
// rank tell each other several times a minute that they are alive, and at the end how they fared. A rank that is only
// slow, as rank 0 is while it evaluates, is waited for without limit; one that has failed or fallen silent is not.
//
// The transport is MPI under the build tag mpi. Package rankstest has one for goroutines.
package ranks
