// Package girth tells how much more a mask holds than one tube would.
package girth

import "math"

// Excess returns a mask's volume over that of a tube of the given length, taking its radius as twice the volume over
// the surface. The mask is C-ordered.
func Excess(shape [3]int, spacingMM [3]float64, inside func(i int) bool, lengthMM float64) float64 {
	voxelMM3, strides := spacingMM[0]*spacingMM[1]*spacingMM[2], [3]int{shape[1] * shape[2], shape[2], 1}
	var volumeMM3, facesMM2 float64
	for i := range shape[0] * strides[0] {
		if !inside(i) {
			continue
		}
		volumeMM3 += voxelMM3
		for axis, stride := range strides {
			if i/stride%shape[axis] == 0 || !inside(i-stride) {
				facesMM2 += 2 * voxelMM3 / spacingMM[axis] // each run of voxels has two ends
			}
		}
	}
	// Over all orientations, the faces of voxels have one and a half times the area of the surface that they follow.
	radiusMM := 2 * volumeMM3 / (facesMM2 / 1.5)
	return volumeMM3 / (math.Pi * radiusMM * radiusMM * (lengthMM + 2*radiusMM))
}
