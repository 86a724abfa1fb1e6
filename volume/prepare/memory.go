package prepare

import (
	"fmt"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// Each of these checks comes as soon as the sizes that it needs are known, and covers the work up to the next.

const (
	floatBytes = 4
	tubeBytes  = 40 // for each set voxel of a mask: lists of them, with room to grow
)

// checkRoomToRead covers reading a subject's two files side by side. It leaves a bad file for the reading to name.
func (j *job) checkRoomToRead(s source) error {
	bytes := 0
	if s.CTVolume == nil {
		header, _ := j.scanReader().ReadHeader(j.ctx, s.CT)
		bytes += bytesToRead(header)
	}
	if s.SegVolume == nil {
		header, _ := volume.ReadHeader(s.Seg)
		bytes += bytesToRead(header) * 9 / 8 // and the tube's box
	}
	if err := memory.CheckFits(bytes); err != nil {
		return fmt.Errorf("there is no room to read %s with its mask: %w; allow more, or crop the scan", s.CT, err)
	}
	return nil
}

// bytesToRead counts a volume twice if its axes are to be permuted, which takes a copy.
func bytesToRead(header *volume.Volume) int {
	if header == nil {
		return 0
	}
	bytes := floatBytes
	for _, n := range header.FileShape {
		bytes *= n
	}
	if axisOrder(header.Affine) != [3]int{0, 1, 2} {
		return 2 * bytes
	}
	return bytes
}

// checkRoomToMeasure covers mending and tracing a mask on its own grid, beside the scan.
func checkRoomToMeasure(whole structure, withNeighbours bool) error {
	const (
		boxBytes       = 2*floatBytes + 3 // a depth and a geodesic, two masks and the routes
		neighbourBytes = 2 * floatBytes   // a second geodesic, and the distance to an organ
	)
	bytes := boxBytes*len(whole.Inside) + tubeBytes*whole.Count()
	if withNeighbours {
		bytes += neighbourBytes * len(whole.Inside)
	}
	if err := memory.CheckFits(bytes); err != nil {
		return fmt.Errorf("there is no room to measure a mask that spans %v voxels: %w; allow more, or resample the mask", whole.Shape, err)
	}
	return nil
}

// checkRoomToBuild covers a case on a grid. The tube is nil for a scan with no mask.
func checkRoomToBuild(g grid, t *tube) error {
	const (
		scanBytes = 2 * floatBytes   // the image and the wall map
		maskBytes = 2*floatBytes + 3 // two geodesics, the mask, a true path, and a mask to validate them with
		boxBytes  = 3*floatBytes + 3 // two marches and a depth at once, and their masks; or else the detail
		pictures  = 64 << 20
	)
	bytes := scanBytes * g.shape.Len()
	if t != nil {
		lo, hi := t.bounds(g)
		box := volume.Shape{hi[0] - lo[0] + 3, hi[1] - lo[1] + 3, hi[2] - lo[2] + 3}.Len()
		set := int(float64(t.Count()) * voxelML(t.affine) / voxelML(g.affine))
		// Resampling the tube takes two arrays on its own grid, which are gone before the case is made.
		bytes = max(bytes+maskBytes*g.shape.Len()+boxBytes*box+tubeBytes*set+pictures, 2*floatBytes*len(t.Inside)+box)
	}
	if err := memory.CheckFits(bytes); err != nil {
		return fmt.Errorf("there is no room for a case of %v voxels: %w; allow more, or use a larger spacing", g.shape, err)
	}
	return nil
}
