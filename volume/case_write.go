package volume

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/npz"
)

// caseFormatVersion is the version that WriteCase writes and the newest that ReadCase reads.
const caseFormatVersion = 3

// WriteCase validates the case and writes it to path as a compressed .npz file.
func WriteCase(path string, c *Case) error {
	if err := c.Validate(); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	var affine, centerline []float64
	for _, row := range c.Affine {
		affine = append(affine, row[:]...)
	}
	entries := []npz.Entry{
		{Name: "format_version", Data: []int32{caseFormatVersion}},
		{Name: "affine", Shape: []int{4, 4}, Data: affine},
		{Name: "start_coord", Shape: []int{3}, Data: flatten(c.Start)},
		{Name: "end_coord", Shape: []int{3}, Data: flatten(c.End)},
		{Name: "local_peaks", Shape: []int{len(c.Peaks), 3}, Data: flatten(c.Peaks...)},
		{Name: "seg", Shape: c.Shape[:], Data: c.Seg},
	}
	if c.EndOffsets != [2]Point{} {
		entries = append(entries, npz.Entry{Name: "end_offsets", Shape: []int{2, 3}, Data: slices.Concat(c.EndOffsets[0][:], c.EndOffsets[1][:])})
	}
	if c.MaskVoxelMM != 0 {
		entries = append(entries, npz.Entry{Name: "mask_voxel_mm", Data: []float64{c.MaskVoxelMM}})
	}
	for _, a := range c.floatArrays() {
		entries = append(entries, npz.Entry{Name: a.name, Shape: c.Shape[:], Data: *a.data})
	}
	for _, p := range c.Centerline {
		centerline = append(centerline, p[:]...)
	}
	if centerline != nil {
		entries = append(entries, npz.Entry{Name: "centerline", Shape: []int{len(c.Centerline), 3}, Data: centerline})
	}
	for _, m := range c.maskArrays() {
		if m.optional && *m.data != nil {
			entries = append(entries, npz.Entry{Name: m.name, Shape: c.Shape[:], Data: *m.data})
		}
	}
	arrays, err := c.arrayEntries()
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	entries = slices.Concat(entries, arrays, c.Detail.entries())
	for _, record := range c.records() {
		if record.isEmpty {
			continue
		}
		text, err := json.Marshal(record.value)
		if err != nil {
			return fmt.Errorf("write %s: %s: %w", path, record.name, err)
		}
		entries = append(entries, npz.Entry{Name: record.name, Data: string(text)})
	}
	return atomicfile.Write(path, func(w io.Writer) error { return npz.Write(w, entries) })
}

func flatten(voxels ...Voxel) []int32 {
	flat := make([]int32, 0, 3*len(voxels))
	for _, v := range voxels {
		flat = append(flat, int32(v[0]), int32(v[1]), int32(v[2]))
	}
	return flat
}
