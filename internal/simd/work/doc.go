// Package work spreads the loops of CPU kernels over a persistent pool of workers.
//
// A kernel describes a loop as a [Task] and never starts a goroutine. A [Pool] decides from the task's cost whether
// to share it, and lends each thread its scratch, so that running a task allocates nothing.
//
// A thread starts on the same part of every loop, so that its rows of a batch stay in its own cache, and then helps the
// others. The caller waits only for ranges that a worker has claimed.
package work
