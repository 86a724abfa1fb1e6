package volume

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/simd"
	"github.com/clew/clew/volume/internal/voxels"
)

// A Volume is a scan or a mask as its file holds it.
type Volume struct {
	Shape  Shape  // of the three spatial axes
	Affine Affine // where the voxels lie in the patient

	// Data holds the voxels in C order, with the file's scaling applied. If the file has more than three axes,
	// arrays of Shape follow one another.
	Data []float32
	// FileShape lists the size of every axis in the file's order: x, y, z, then any others, except that
	// an NRRD file may put the others first, as a MetaImage does its channels.
	FileShape []int

	Labels   map[int]string // the names of a label map's values, or nil if the file gives none
	Warnings []string       // what is doubtful about the file
	// Writer is "MRtrix" if the file says that it is that program's, and otherwise empty.
	Writer string
	// Header has the text of each key of an MRtrix image, such as dw_scheme, with a repeated one's on several lines.
	Header map[string]string

	segments map[int]voxels.Segment // where each of Labels is stored, if Data holds several layers
}

// Validate returns an error unless the volume has a usable affine and one finite value in each voxel.
func (v *Volume) Validate() error {
	if v == nil {
		return errors.New("the volume is nil")
	}
	n, err := dtype.Count(v.Shape[:])
	if err != nil {
		return err
	}
	if v.Layered() {
		return fmt.Errorf("it holds %d overlapping segments, so one must be chosen by its label", len(v.segments))
	}
	if n == 0 || len(v.Data) != n {
		return fmt.Errorf("it has %d values for shape %v, but one 3D volume is needed", len(v.Data), v.Shape)
	}
	if i := firstNotFinite(v.Data); i >= 0 {
		at := v.Shape.Voxel(i)
		return fmt.Errorf("it holds %v at voxel (x,y,z) [%d %d %d]; every value must be finite", v.Data[i], at[2], at[1], at[0])
	}
	return v.Affine.Validate()
}

// Segment returns a 3D volume whose voxels equal number exactly where that label lies. This is v itself, unless v
// is a 3D Slicer segmentation that keeps overlapping segments in layers: then it is a new volume of that segment
// alone, which is blank if Labels has no such number or Data lacks its layer.
func (v *Volume) Segment(number int) *Volume {
	if v.segments == nil {
		return v
	}
	n := v.Shape.Len()
	one := *v
	one.Data, one.FileShape, one.segments = make([]float32, n), []int{v.Shape[2], v.Shape[1], v.Shape[0]}, nil
	if s, ok := v.segments[number]; ok && (s.Layer+1)*n <= len(v.Data) {
		for i, value := range v.Data[s.Layer*n:][:n] {
			if value == float32(s.Value) {
				one.Data[i] = float32(number)
			}
		}
	}
	return &one
}

// Layered reports whether the volume keeps overlapping segments in layers, so that [Volume.Segment] must pick one.
func (v *Volume) Layered() bool { return v.segments != nil }

// firstNotFinite returns the position of the first NaN or infinity, or -1.
func firstNotFinite(data []float32) int {
	if finite(simd.Sum(data)) { // it adds in float64, where finite values cannot overflow
		return -1
	}
	return slices.IndexFunc(data, func(v float32) bool { return !finite(v) })
}
