package volume

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/internal/files/dtype"
)

// Validate returns an error, naming the case and the array as a case file does, if the case cannot be tracked.
// Any intensity scale is valid, and so are peaks outside the mask.
func (c *Case) Validate() error { return c.named(c.validate) }

// ValidateScan is Validate for a case with no tube. It needs only Shape, Affine, Image and Wall, and can be
// tracked from a given point but neither trained on nor written.
func (c *Case) ValidateScan() error {
	return c.named(func() error {
		for _, a := range c.floatArrays() {
			if a.geodesic {
				continue
			}
			if err := (&Volume{Shape: c.Shape, Affine: c.Affine, Data: *a.data}).Validate(); err != nil {
				return fmt.Errorf("%s: %w", a.name, err)
			}
		}
		return nil
	})
}

func (c *Case) named(check func() error) error {
	if c == nil {
		return errors.New("the case is nil")
	}
	err := check()
	switch {
	case err == nil:
		return nil
	case c.Name == "":
		return fmt.Errorf("case: %w", err)
	}
	return fmt.Errorf("case %s: %w", c.Name, err)
}

func (c *Case) validate() error {
	for _, check := range []func() error{c.checkSizes, c.Affine.Validate, c.checkValues, c.checkEnds, c.checkPoints, c.checkRepairs, c.checkDetail} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Case) checkSizes() error {
	n, err := dtype.Count(c.Shape[:])
	if err != nil {
		return err
	}
	if n == 0 {
		return fmt.Errorf("shape %v holds no voxels", c.Shape)
	}
	for _, a := range c.floatArrays() {
		if len(*a.data) != n {
			return fmt.Errorf("%s has %d values, but shape %v needs %d", a.name, len(*a.data), c.Shape, n)
		}
	}
	for _, m := range c.maskArrays() {
		if (*m.data != nil || !m.optional) && len(*m.data) != n {
			return fmt.Errorf("%s has %d values, but shape %v needs %d", m.name, len(*m.data), c.Shape, n)
		}
	}
	return nil
}

// hasTube reports whether the tube's arrays are safe to index, which is far quicker to tell than validity.
func (c *Case) hasTube() bool { return c != nil && c.checkSizes() == nil && c.Shape.Contains(c.End) }

func (c *Case) checkValues() error {
	for _, a := range c.floatArrays() {
		for i, v := range *a.data {
			if finite(v) || a.geodesic && v < 0 {
				continue
			}
			mend := "every value must be finite"
			if a.geodesic {
				mend = "a geodesic is finite inside the tube and -inf outside it"
			}
			return fmt.Errorf("%s holds %v at voxel (z,y,x) %v; %s", a.name, v, c.Shape.Voxel(i), mend)
		}
	}
	if !slices.Contains(c.Seg, true) {
		return errors.New("seg is empty: the mask has no voxel set")
	}
	return nil
}

func (c *Case) checkEnds() error {
	for _, end := range []struct {
		name  string
		voxel Voxel
	}{{"start_coord", c.Start}, {"end_coord", c.End}} {
		if !c.Shape.Contains(end.voxel) {
			return fmt.Errorf("%s (z,y,x) %v is outside the volume of shape %v", end.name, end.voxel, c.Shape)
		}
		if !c.Seg[c.Shape.Index(end.voxel)] {
			return fmt.Errorf("%s (z,y,x) %v is outside the tube: seg is 0 there", end.name, end.voxel)
		}
	}
	switch {
	case c.Start == c.End:
		return fmt.Errorf("start_coord and end_coord are the same voxel, %v", c.Start)
	case !c.endsConnect():
		return fmt.Errorf("end_coord %v cannot be reached from start_coord %v: they lie in separate pieces of seg", c.End, c.Start)
	case !finite(c.GeodesicStart[c.Shape.Index(c.End)]):
		return fmt.Errorf("end_coord %v cannot be reached from start_coord: gdt_start is not finite there", c.End)
	case !finite(c.GeodesicEnd[c.Shape.Index(c.Start)]):
		return fmt.Errorf("start_coord %v cannot be reached from end_coord: gdt_end is not finite there", c.Start)
	case !finite(c.GeodesicStart[c.Shape.Index(c.Start)]):
		return fmt.Errorf("gdt_start is not finite at start_coord %v", c.Start)
	case !finite(c.GeodesicEnd[c.Shape.Index(c.End)]):
		return fmt.Errorf("gdt_end is not finite at end_coord %v", c.End)
	}
	return nil
}

// endsConnect reports whether Seg joins Start to End. Touching at a corner is enough, as it is for an agent's move.
func (c *Case) endsConnect() bool {
	unseen := slices.Clone(c.Seg)
	rowOf := func(z, y int) []bool { return unseen[c.Shape.Index(Voxel{z, y, 0}):][:c.Shape[2]] }
	// It floods whole runs along x, which keeps the stack far smaller than the mask.
	type run struct{ z, y, first, end int }
	take := func(z, y, x int) run {
		row, r := rowOf(z, y), run{z, y, x, x}
		for ; r.end < len(row) && row[r.end]; r.end++ {
		}
		for ; r.first > 0 && row[r.first-1]; r.first-- {
		}
		clear(row[r.first:r.end])
		return r
	}
	for stack := []run{take(c.Start[0], c.Start[1], c.Start[2])}; len(stack) > 0 && unseen[c.Shape.Index(c.End)]; {
		r := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for z := max(r.z-1, 0); z < min(r.z+2, c.Shape[0]); z++ {
			for y := max(r.y-1, 0); y < min(r.y+2, c.Shape[1]); y++ {
				for x, row := max(r.first-1, 0), rowOf(z, y); x < min(r.end+1, len(row)); x++ {
					if row[x] {
						stack = append(stack, take(z, y, x))
					}
				}
			}
		}
	}
	return !unseen[c.Shape.Index(c.End)]
}

func (c *Case) checkPoints() error {
	if len(c.Peaks) == 0 {
		return errors.New("local_peaks is empty: a case needs at least one peak")
	}
	for i, peak := range c.Peaks {
		if !c.Shape.Contains(peak) {
			return fmt.Errorf("local_peaks row %d, (z,y,x) %v, is outside the volume of shape %v", i, peak, c.Shape)
		}
	}
	for _, x := range slices.Concat(c.EndOffsets[0][:], c.EndOffsets[1][:]) {
		if !(math.Abs(x) <= 0.5) {
			return fmt.Errorf("end_offsets holds %v, but an end lies within 0.5 of its voxel's centre", x)
		}
	}
	if !finite(c.MaskVoxelMM) || c.MaskVoxelMM < 0 {
		return fmt.Errorf("mask_voxel_mm is %v, but must be finite and not negative", c.MaskVoxelMM)
	}
	if len(c.Centerline) == 1 {
		return errors.New("centerline has one point; give at least two, or none")
	}
	for i, p := range c.Centerline {
		if !finite(math.Abs(p[0]) + math.Abs(p[1]) + math.Abs(p[2])) {
			return fmt.Errorf("centerline row %d, %v, is not finite", i, p)
		}
	}
	return nil
}
