// Package cluster spreads one job over the ranks of an MPI launcher: several GPUs, or several machines.
//
// Build with the tag mpi, wrap the work in [Run], and give the [Group] to train.RunOptions or to a track.Propagator.
// For a model of your own, [Group.Sum] adds gradients over the ranks inside its graph. The same program also runs
// with no launcher and no MPI, as a group of one.
//
//	return cluster.Run(func(group *cluster.Group) error {
//		_, err := train.Run(ctx, "run", cases, train.DefaultConfig(), train.RunOptions{Group: group})
//		return err
//	})
//
// # What training exchanges
//
// The rollout has no exchange. In each update the ranks add up the moments of their advantages, 16 bytes, and then,
// between the backward pass and clipping, their gradients, after a sum of 4 bytes at which they meet. On a GPU each sum
// is a download, a wait and an upload, and nothing overlaps it. Every rank then takes the same step of AdamW, and each
// checkpoint checks that their weights are still identical. Two sums of under 300 bytes in each iteration carry the
// metrics and rank 0's decision to go on.
//
// These times for an update's exchange are estimates, not measurements. A ring all-reduce of B bytes over N ranks sends
// 2B(N−1)/N from each. They assume 8 ranks, each with the whole link, 10 GB/s between a GPU and its host, and 0.1 ms of latency.
//
//	network, patch   gradient  100 Gb/s  10 Gb/s
//	small, 8³        0.60 MB   0.3 ms    1.1 ms
//	strided, 32³     4.5 MB    1.6 ms    7.3 ms
//	navigator, 32³   17.7 MB   6.1 ms    28 ms
//
// If a rank computes for T in each update, its part of the rollout included, and the exchange takes X, then N ranks do about
// N·T/(T+X) times the steps of one: 80% of the ideal once T is 4X. T is the rank's share of the minibatch, divided by the
// epochs and by the steps a second that one process reaches on such a share.
//
// # What streamlines exchange
//
// Every rank reads the field, and checks that its files and flags are those of rank 0. Rank 0 reads the seeds, deals each
// chunk to whichever device is free, and writes the streamlines in seed order, receiving 12 bytes for each point. It holds
// two chunks for every thread of a CPU rank, and four for every GPU.
package cluster
