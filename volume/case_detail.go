package volume

import (
	"fmt"
	"slices"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/files/npz"
)

// Detail is what a case's Image and Seg have lost, in a box of its grid around the tube. Measuring needs it, and tracking does not.
type Detail struct {
	Origin Voxel // the box's first voxel
	Shape  Shape
	Scan   []float32 // in the scan's own units, with no window
	Share  []float32 // of each voxel that the original mask covers: over 0 in Seg, and at most a half outside it
}

const detailName, detailOriginName = "tube_detail", "tube_detail_origin"

// Index returns where a voxel of the case lies in the arrays, or -1 if it is outside the box.
func (d *Detail) Index(v Voxel) int {
	if v = (Voxel{v[0] - d.Origin[0], v[1] - d.Origin[1], v[2] - d.Origin[2]}); d.Shape.Contains(v) {
		return d.Shape.Index(v)
	}
	return -1
}

// HasDetail reports whether the case has a Detail, and it is still that of Seg, which a program may have changed since.
func (c *Case) HasDetail() bool {
	if c.Detail == nil {
		return false
	}
	for i, inside := range c.Seg {
		if at := c.Detail.Index(c.Shape.Voxel(i)); inside && (at < 0 || c.Detail.Share[at] == 0) || !inside && at >= 0 && c.Detail.Share[at] > 0.5 {
			return false
		}
	}
	return true
}

// Scan returns the image of a valid case in its scan's own units. Beyond the box of its Detail, or everywhere if it has none,
// the values stop at the limits of Preparation.Window.
func (c *Case) Scan() *Volume {
	v := &Volume{Shape: c.Shape, Affine: c.Affine, Data: slices.Clone(c.Image)}
	if low, high := c.Preparation.Window[0], c.Preparation.Window[1]; low < high {
		for i, x := range v.Data {
			v.Data[i] = float32(low + (high-low)*float64(x))
		}
	}
	if c.HasDetail() {
		for i := range v.Data {
			if at := c.Detail.Index(c.Shape.Voxel(i)); at >= 0 {
				v.Data[i] = c.Detail.Scan[at]
			}
		}
	}
	return v
}

func (c *Case) checkDetail() error {
	d := c.Detail
	if d == nil {
		return nil
	}
	n, err := dtype.Count(d.Shape[:])
	if err != nil || len(d.Scan) != n || len(d.Share) != n || firstNotFinite(d.Scan) >= 0 || firstNotFinite(d.Share) >= 0 {
		return fmt.Errorf("%s needs two finite values for each voxel of its shape %v", detailName, d.Shape)
	}
	return nil
}

func (d *Detail) entries() []npz.Entry {
	if d == nil {
		return nil
	}
	return []npz.Entry{
		{Name: detailName, Shape: append([]int{2}, d.Shape[:]...), Data: slices.Concat(d.Scan, d.Share)},
		{Name: detailOriginName, Shape: []int{3}, Data: flatten(d.Origin)},
	}
}

// detail passes over a box that is larger than the case, which has then been cropped since.
func (r caseReader) detail() error {
	if !r.archive.Has(detailName) {
		return nil
	}
	shape, err := r.archive.Shape(detailName)
	if err != nil {
		return err
	}
	if len(shape) != 4 || shape[0] != 2 {
		return fmt.Errorf("%s has shape %v, but must hold two volumes", detailName, shape)
	}
	d := &Detail{Shape: Shape(shape[1:])}
	if !r.c.Shape.Contains(Voxel{d.Shape[0] - 1, d.Shape[1] - 1, d.Shape[2] - 1}) {
		return nil
	}
	if d.Origin, err = r.voxel(detailOriginName); err != nil {
		return err
	}
	_, both, err := npz.Read(r.archive, detailName, func(v float64) float32 { return float32(v) })
	if err == nil {
		d.Scan, d.Share, r.c.Detail = both[:len(both)/2], both[len(both)/2:], d
	}
	return err
}
