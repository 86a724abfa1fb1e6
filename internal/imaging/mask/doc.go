// Package mask measures binary 3D arrays: their pieces, their depth, and distances through them.
//
// Voxels are connected when they share a face. Work is done on a box around the set voxels, so its cost follows
// the tube and not the scan.
package mask
