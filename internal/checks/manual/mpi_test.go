//go:build mpi && !noasm && !windows

package manual

func init() { withMPI = true }
