// Package work spreads the loops of CPU kernels over a persistent pool of workers.
//
// A kernel describes a loop as a [Task] and never starts a goroutine. A [Pool] decides from the task's cost whether
// to share it, and lends each thread its scratch, so that running a task allocates nothing.
package work
