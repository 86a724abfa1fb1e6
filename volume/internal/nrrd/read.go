package nrrd

import (
	"fmt"
	"io"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/voxels"
)

// Magic begins every file.
const Magic = "NRRD"

// Begins reports whether a file's first bytes are this format's.
func Begins(lead string) bool { return strings.HasPrefix(lead, Magic) }

// Open decodes an image's header. If that is detached, Load asks open for the data file by the name given there.
func Open(file *io.SectionReader, open func(name string) (*io.SectionReader, error)) (*voxels.Image, error) {
	h, err := readHeader(voxels.From(file, 0))
	if err != nil {
		return nil, err
	}
	shape, err := h.shape()
	if err != nil {
		return nil, err
	}
	n, err := dtype.Count(shape)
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
		data, name := voxels.From(file, h.size), h.field("data file")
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
			image.Warnings = append(image.Warnings, voxels.SurplusWarning)
		}
		image.Data = voxels.SpatialFirst(image.Data, shape, p.axes)
		return nil
	}
	return image, nil
}
