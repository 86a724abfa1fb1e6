package metaimage

import (
	"fmt"
	"io"
	"slices"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/voxels"
)

// Open decodes an image's header. Load asks open for any data files by the names given there.
func Open(file *io.SectionReader, open func(name string) (*io.SectionReader, error)) (*voxels.Image, error) {
	h, err := readHeader(voxels.From(file, 0))
	if err != nil {
		return nil, err
	}
	sizes := h.sizes()
	image := &voxels.Image{Shape: sizes, Grid: [3]int{1, 1, 1}}
	spatial := []int{0, 1, 2}[:copy(image.Grid[:], sizes)]
	if channels := h.integers("ElementNumberOfChannels", 1, 1, 1, dtype.MaxValues); channels[0] > 1 {
		image.Shape, spatial = append(channels, sizes...), []int{1, 2, 3}[:len(spatial)]
	}
	n, err := dtype.Count(image.Shape)
	if err != nil {
		return nil, err
	}
	e := h.encoding()
	image.Affine, image.Warnings = h.place(len(sizes))
	image.DataFiles = h.dataFiles(sizes, voxels.From(file, h.size))
	rescale := h.rescaler()
	if h.err != nil {
		return nil, h.err
	}
	image.Load = func() (err error) {
		var surplus bool
		if image.DataFiles == nil {
			image.Data, surplus, err = e.read(file, h.size, n)
		} else {
			image.Data, surplus, err = e.readFiles(image.DataFiles, open, n)
		}
		if err != nil {
			return err
		}
		if surplus {
			image.Warnings = append(image.Warnings, voxels.SurplusWarning)
		}
		rescale(image.Data)
		image.Data = voxels.SpatialFirst(image.Data, image.Shape, spatial)
		return nil
	}
	return image, nil
}

// readFiles takes an equal share of n values from each file.
func (e encoding) readFiles(names []string, open func(string) (*io.SectionReader, error), n int) (values []float32, surplus bool, err error) {
	parts := make([][]float32, len(names))
	for i, name := range names {
		var more bool
		file, err := open(name)
		if err == nil {
			parts[i], more, err = e.read(file, 0, n/len(names))
		}
		if err != nil {
			return nil, false, fmt.Errorf("its data file %.200q: %w", name, err)
		}
		surplus = surplus || more
	}
	if len(parts) == 1 {
		return parts[0], surplus, nil
	}
	return slices.Concat(parts...), surplus, nil
}

// rescaler returns what turns stored values into intensities, in place.
func (h *header) rescaler() func([]float32) {
	slope := append(h.numbers(1, "ElementToIntensityFunctionSlope"), 1)[0]
	intercept := append(h.numbers(1, "ElementToIntensityFunctionOffset"), 0)[0]
	return func(data []float32) {
		if slope == 1 && intercept == 0 {
			return
		}
		for i, v := range data {
			data[i] = float32(slope*float64(v) + intercept)
		}
	}
}
