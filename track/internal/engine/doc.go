// Package engine steps streamlines on a device, for one seed or a million. A Tracker's attempts and a Propagator's
// streamlines both come from it.
//
// A [Worker] compiles a [Getter] into one program for a step. It runs that in bursts, between which it fetches only
// a few counts, and fetches the points once they are all there. Package lanes, beside it, has the kernels.
package engine
