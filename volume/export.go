package volume

import (
	"fmt"

	"github.com/clew/clew/internal/memory"
)

// outsideMM stands for -Inf in a view of a geodesic map, since viewers cannot window an infinity.
const outsideMM = -1

// A View is one of a case's arrays as a volume that lies over its scan.
type View struct {
	Name string // as in a case file
	// Volume makes the volume, in memory of its own. It is nil if there is no such array.
	Volume func() *Volume
}

// Views returns wall_map, image, seg, gdt_start and gdt_end, and then path for pathMask, which may be nil. The
// geodesic maps hold -1 outside the tube.
func (c *Case) Views(pathMask []bool) ([]View, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if pathMask != nil && len(pathMask) != c.Shape.Len() {
		return nil, fmt.Errorf("the path mask has %d values for shape %v", len(pathMask), c.Shape)
	}
	if err := memory.CheckFits(4 * c.Shape.Len()); err != nil {
		return nil, fmt.Errorf("there is no room for a view of case %s: %w", c.Name, err)
	}
	of := func(at func(i int) float32) func() *Volume {
		return func() *Volume {
			v := &Volume{Shape: c.Shape, Affine: c.Affine, Data: memory.Large[float32](c.Shape.Len())}
			for i := range v.Data {
				v.Data[i] = at(i)
			}
			return v
		}
	}
	ofMask := func(inside []bool) func() *Volume {
		if inside == nil {
			return nil
		}
		return of(func(i int) float32 {
			if inside[i] {
				return 1
			}
			return 0
		})
	}
	return []View{
		{"wall_map", of(func(i int) float32 { return c.Wall[i] })},
		{"image", of(func(i int) float32 { return c.Image[i] })},
		{"seg", ofMask(c.Seg)},
		{"gdt_start", of(func(i int) float32 { return max(c.GeodesicStart[i], outsideMM) })},
		{"gdt_end", of(func(i int) float32 { return max(c.GeodesicEnd[i], outsideMM) })},
		{"path", ofMask(pathMask)},
	}, nil
}
