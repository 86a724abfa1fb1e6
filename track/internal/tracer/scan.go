package tracer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/clew/clew/volume"
)

// Spacing returns the side of the voxels in which to trace a scan: its finest, unless that makes very many.
func Spacing(scan *volume.Volume) float64 {
	const mostVoxels = 1 << 25
	sides := scan.Affine.SpacingMM()
	return max(slices.Min(sides[:]), math.Cbrt(sides[0]*sides[1]*sides[2]*float64(scan.Shape.Len())/mostVoxels))
}

// Window returns the values that hold any tube through a voxel of a scan, and its surroundings. They are equal if the scan is
// blank there.
func Window(scan *volume.Volume, at volume.Voxel) [2]float64 {
	const outliers, mostAlongAxis = 0.001, 96
	var lo, size, stride volume.Voxel
	for axis, side := range scan.Affine.SpacingMM() {
		reach := int(math.Ceil(min(maxRadiusMM*rayRadii[len(rayRadii)-1]/side, float64(scan.Shape[axis]))))
		lo[axis] = max(at[axis]-reach, 0)
		span := min(at[axis]+reach, scan.Shape[axis]-1) - lo[axis]
		stride[axis] = span/mostAlongAxis + 1
		size[axis] = span/stride[axis] + 1
	}
	box := volume.Shape(size)
	values := make([]float64, box.Len())
	for i := range values {
		v := box.Voxel(i)
		for axis := range v {
			v[axis] = lo[axis] + v[axis]*stride[axis]
		}
		values[i] = float64(scan.Data[scan.Shape.Index(v)])
	}
	slices.Sort(values)
	// The start's own value counts, since a thin tube may be all outliers.
	own := float64(scan.Data[scan.Shape.Index(at)])
	return [2]float64{min(stat.Quantile(outliers, stat.Empirical, values, nil), own), max(stat.Quantile(1-outliers, stat.Empirical, values, nil), own)}
}
