// Package lumen finds, centres and checks paths through a case's mask.
//
// Lengths here are in units of the case's finest voxel side. Positions are (z, y, x) in that unit, so that they are voxels
// where voxels are cubes. Every tolerance is a multiple of the tube's radius, or of the coarsest voxel behind the mask.
package lumen
