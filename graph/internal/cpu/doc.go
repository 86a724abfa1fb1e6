// Package cpu runs a plan on the host.
//
// A kernel binds to its memory once and returns loops over independent items, which a pool of threads shares out.
// Sums are split by shape and never by thread, so the bits do not depend on the number of threads. A fused chain runs
// 512 elements at a time through all its functions, in the first-level cache.
package cpu
