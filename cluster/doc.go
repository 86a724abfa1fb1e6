// Package cluster spreads one job over the ranks of an MPI launcher: several GPUs, or several machines.
//
// Build with the tag mpi, wrap the work in [Run], and give the [Group] to train.RunOptions or to a track.Propagator.
// For a model of your own, [Group.Sum] adds gradients over the ranks inside its graph. The same program also runs
// with no launcher and no MPI, as a group of one.
package cluster
