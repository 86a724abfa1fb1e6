// Package axis finds the axis of a tube everywhere in a case at once, with a small fully convolutional network.
//
// The network sees the image and the mask. For each voxel it gives the closeness to an axis, which is 1 on it and falls to 0
// within two or three voxels. For each cell of 2³ voxels it gives the tube's radius, and its heading as the mean of t tᵀ over the
// tangents t that it thinks possible, since a tube has no forward. It has learnt to see walls where the mask has none, and
// to carry the axis through a short gap in the mask.
//
// Command learn trains it on simulated bowel and on phantoms, and on no real scan.
package axis
