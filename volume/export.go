package volume

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// outsideMM stands for -Inf in an exported geodesic map, since viewers cannot window an infinity.
const outsideMM = -1

// Export writes the case's arrays into dir as NIfTI files that lie over its scan, and returns their paths. They are
// named as in a case file: wall_map, image, seg, gdt_start and gdt_end, each with .nii.gz. The geodesic maps hold -1
// outside the tube. If pathMask is not nil it is written too, as path.nii.gz.
func (c *Case) Export(ctx context.Context, dir string, pathMask []bool) (files []string, err error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if err := checkExportFolder(dir); err != nil {
		return nil, err
	}
	type array struct {
		name string
		at   func(i int) float32
	}
	mask := func(inside []bool) func(int) float32 {
		return func(i int) float32 {
			if inside[i] {
				return 1
			}
			return 0
		}
	}
	arrays := []array{
		{"wall_map", func(i int) float32 { return c.Wall[i] }}, // first, so that an interrupted export is known too
		{"image", func(i int) float32 { return c.Image[i] }},
		{"seg", mask(c.Seg)},
		{"gdt_start", func(i int) float32 { return max(c.GeodesicStart[i], outsideMM) }},
		{"gdt_end", func(i int) float32 { return max(c.GeodesicEnd[i], outsideMM) }},
	}
	if pathMask != nil {
		if len(pathMask) != c.Shape.Len() {
			return nil, fmt.Errorf("the path mask has %d values for shape %v", len(pathMask), c.Shape)
		}
		arrays = append(arrays, array{"path", mask(pathMask)})
	}
	v := &Volume{Shape: c.Shape, Affine: c.Affine, Data: make([]float32, c.Shape.Len())}
	for _, a := range arrays {
		if err := ctx.Err(); err != nil {
			return files, err
		}
		for i := range v.Data {
			v.Data[i] = a.at(i)
		}
		path := filepath.Join(dir, a.name+".nii.gz")
		if err := Write(path, v); err != nil {
			return files, err
		}
		files = append(files, path)
	}
	return files, nil
}

// checkExportFolder lets an earlier export be replaced, which is known by its wall map, but no scan or mask of the user's.
func checkExportFolder(dir string) error {
	holds := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	for _, name := range []string{"image.nii.gz", "seg.nii.gz", "path.nii.gz"} {
		if holds(name) && !holds("wall_map.nii.gz") {
			return fmt.Errorf("%s already holds %s, which is not of an earlier export: use another folder", dir, name)
		}
	}
	return nil
}
