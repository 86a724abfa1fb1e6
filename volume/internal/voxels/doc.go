// Package voxels holds what the volume formats share: the image that a reader returns, and the decoding of its
// values from a file whose header may claim more than the file holds.
package voxels
