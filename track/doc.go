// Package track finds the centrelines of tubes, by a minimal path or with a trained policy.
//
// A [Tracker] gives a path between a case's ends by any [Method], or from one point to wherever the tube ends. Its
// zero value picks the method. Every [Path] is centred in the lumen, and has a [Verdict]. A Tracker takes nothing from a
// case's geodesic maps or centreline to steer, to stop or to judge.
//
// A [Propagator] tracks both ways from any number of seeds, on several devices, and streams the results. A [Getter]
// steers it: a policy's, one from package fodf, or your own.
//
// Package score has the metrics, and package pathfile writes paths for other programs. A [Figure] shows a path
// in a notebook, or writes it as a picture or an animation.
package track
