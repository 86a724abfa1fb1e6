// Package score judges a tracked path against a case's mask and true centreline, never through the reward.
//
// A path is the straight lines between its points, and is examined at every point and at most half a voxel
// apart between them. A voxel is a closed cube: a sample exactly between two voxels lies in both. Nothing is
// rounded, so a verdict does not depend on the direction of travel or on how the scan's axes are flipped.
//
// Where the case has a centreline, an error is a sample more than one voxel from every voxel of the lumen (the
// mask, if the case records none), or one whose nearest centreline point is over 10 voxels of arc length from that of
// the sample before. The second kind catches a shortcut into a touching loop, even where the mask has no wall between
// the two.
package score
