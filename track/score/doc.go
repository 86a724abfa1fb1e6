// Package score judges a tracked path against a case's mask and true centreline, never through the reward.
//
// A path is the straight lines between its points, and is examined at every point and at most half a voxel
// apart between them. A voxel is a closed cube: a sample exactly between two voxels lies in both. Nothing is
// rounded, so a score does not depend on the direction of travel or on how the scan's axes are flipped.
//
// Only a true centreline can judge a success. A sample is then an error if it lies over a third of the tube's radius outside
// the lumen (the mask, if the case records none), if its nearest centreline point is over three radii of arc length from that
// of the sample before, or if it has fallen two radii behind the farthest so far. The second kind catches a shortcut into a
// touching loop, even where the mask has no wall between the two.
//
// The radius is the median depth of the lumen along the centreline.
package score
