// Package track finds the centrelines of tubes, by a minimal path, by a search over the whole mask, or with a trained policy.
//
// A [Tracker] gives a path between a case's ends by any [Method], or from one point to wherever the tube ends. Its
// zero value picks the method. Every [Path] is centred in the lumen, and has a [Verdict]. A Tracker takes nothing from a
// case's geodesic maps or centreline to steer, to stop or to judge.
//
// [Corrections] give a path other ends, points to pass through, or a user's own curve. [Measure] gives the [Profile] along it, and
// [Straighten] a view of the scan. Package cohort does all that for many subjects.
//
// A [Propagator] tracks both ways from any number of seeds, on several devices, and streams the results. A [Getter]
// steers it: a policy's, one from package fodf, or your own.
//
// Package score has the metrics, package report compares methods, and package pathfile writes paths for other programs.
// [Judge] scores another program's path. A [Figure] shows a path in a notebook, or writes it as a picture or an animation.
//
// # Centring
//
// Centring evens out the distances to the wall in each cross-section. In a clean mask the wall is the mask's outline, so
// gas and folds do not move the path. Along a flattened section the path is drawn taut, toward the inside of a bend.
// Between fused loops the wall is halfway to the path's other loop or, failing that, where the wall map shows one; a side
// that stays open has no pull.
//
// Smoothing is over about half a radius, and at least two voxels of the original mask. A walk up a branch and down again,
// weaving in a wide lumen, and a loop that returns to the path are cut out.
//
// # Methods
//
// The geodesic searches the 26 neighbours of each voxel at a cost of 1/depth⁴ per unit of length, where depth is the
// distance to the mask's boundary. It never leaves the mask by more than a third of an original voxel. In a fused mask it
// searches again at exp(20·wall)/(depth⁸·clearance⁴), where clearance is the distance to the boundary or a wall, and
// keeps that way if it explains more of the mask. So it goes round the walls that the wall map shows, and takes a
// shortcut where one is missing. It takes the wall map as package prepare scales it.
//
// A policy's attempt that averages four symmetries moves at least a voxel if it leans any way at all. Each attempt is
// centred and checked, and the best leaves out the least of the mask, with a charge for stopping short, for each other
// doubt and for sharp turns.
//
// The search runs a small 3D network over the mask's box, which gives the closeness to an axis, its heading and its radius at
// every voxel. Stations are set along the crests, and joined by the cheapest links that use each once. Its line is the crest,
// smoothed, and is not centred again. The path is the same from either end, unless the ends could not be joined.
//
// In a fused mask, auto takes the search unless that explains under half of what the minimal path leaves out, or is uncertain
// in a case that is not volume.Case.LooksFused, such as a colon. With a policy of yours, it keeps the best of all the attempts
// that join the ends, unless that explains hardly more than the geodesic, or does so by weaving through a wide lumen.
//
// # Doubts
//
// [UncertainJoin] is raised where the search of any of four mirror images of the case takes another way, and at a link that
// costs more than a short gap in the mask does. It stands in for [CrossesWall] and [LeavesMask], which a search does not get.
//
// [DirectionsDiffer] is raised where under a quarter of the attempts from the other end keep within a radius of the path,
// and it turns sharply there, as it must to change loops. If they miss three quarters of it, any parting counts. For
// [UnexplainedMask], a side branch is a round tube or tree that is joined at one place, in a mask that is not fused; the
// tube beyond an end is one too. [MaskDropped] is placed nearest to the largest piece.
package track
