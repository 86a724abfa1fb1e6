package nrrd

import (
	"fmt"
	"io"
	"slices"

	"github.com/clew/clew/volume/internal/voxels"
)

// Magic begins every file.
const Magic = "NRRD"

// Open decodes an image's header. If that is detached, Load asks open for the data file by the name given there.
func Open(file *io.SectionReader, open func(name string) (*io.SectionReader, error)) (*voxels.Image, error) {
	h, err := readHeader(from(file, 0))
	if err != nil {
		return nil, err
	}
	shape, err := h.shape()
	if err != nil {
		return nil, err
	}
	n, err := voxels.Count(shape)
	if err != nil {
		return nil, err
	}
	p, affine, err := h.place(len(shape))
	if err != nil {
		return nil, err
	}
	image := &voxels.Image{Shape: shape, Grid: [3]int{1, 1, 1}, Affine: affine, Warnings: p.warnings}
	layers := n
	for i, axis := range p.axes {
		image.Grid[i] = shape[axis]
		layers /= shape[axis]
	}
	if image.Labels, image.Segments, err = h.segments(layers); err != nil {
		return nil, err
	}
	if name := h.field("data file"); name != "" {
		image.DataFiles = []string{name}
	}
	image.Load = func() (err error) {
		data, name := from(file, h.size), h.field("data file")
		if name != "" {
			data, err = open(name)
		}
		var surplus bool
		if err == nil {
			image.Data, surplus, err = h.readData(data, n)
		}
		if err != nil && name != "" {
			return fmt.Errorf("its data file %.200q: %w", name, err)
		} else if err != nil {
			return err
		}
		if surplus {
			image.Warnings = append(image.Warnings, "it holds more data than its header describes, so the header's sizes or type may be wrong")
		}
		image.Data = spatialFirst(image.Data, shape, p.axes)
		return nil
	}
	return image, nil
}

// spatialFirst reorders the values so that the spatial axes run fastest, and the others follow in their order.
func spatialFirst(data []float32, shape, spatial []int) []float32 {
	order := slices.Clone(spatial)
	for axis := range shape {
		if !slices.Contains(spatial, axis) {
			order = append(order, axis)
		}
	}
	order = slices.DeleteFunc(order, func(axis int) bool { return shape[axis] == 1 })
	if slices.IsSorted(order) {
		return data
	}
	strides, stride := make([]int, len(shape)), 1
	for _, axis := range order {
		strides[axis] = stride
		stride *= shape[axis]
	}
	out, index, at := make([]float32, len(data)), make([]int, len(shape)), 0
	for _, v := range data {
		if v != 0 { // pages of a mask that are never written cost no memory
			out[at] = v
		}
		for axis, size := range shape {
			at += strides[axis]
			if index[axis]++; index[axis] < size {
				break
			}
			at -= size * strides[axis]
			index[axis] = 0
		}
	}
	return out
}
