package mif

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume/internal/voxels"
)

// Begins reports whether a file's first bytes are those of an image, which may be gzipped.
func Begins(lead string) bool {
	s, err := voxels.Open(io.NewSectionReader(strings.NewReader(lead), 0, int64(len(lead))))
	if err != nil {
		return false
	}
	start := make([]byte, len(Magic))
	_, err = io.ReadFull(s, start)
	return err == nil && string(start) == Magic
}

// Open decodes an image's header. Its spatial axes keep the order and the direction in which they are stored, as they would in NIfTI.
func Open(file *io.SectionReader, open func(name string) (*io.SectionReader, error)) (*voxels.Image, error) {
	s, err := voxels.Open(file)
	if err != nil {
		return nil, err
	}
	h, err := readHeader(s)
	if err != nil {
		return nil, err
	}
	stored, err := h.axes()
	if err != nil {
		return nil, err
	}
	// The other axes follow in MRtrix's order, which is that of the coefficients or the gradients.
	ordered := slices.Clone(stored)
	slices.SortStableFunc(ordered, func(a, b storedAxis) int { return max(a.number, 2) - max(b.number, 2) })
	image := &voxels.Image{Header: h, Writer: "MRtrix"}
	for _, a := range ordered {
		image.Shape = append(image.Shape, a.size)
	}
	copy(image.Grid[:], image.Shape)
	image.Affine, image.Warnings, err = h.affine(ordered[:3])
	t, typeErr := h.valueType()
	n, countErr := dtype.Count(image.Shape)
	name, offset, placeErr := h.place()
	scaling, scalingErr := h.numbers("scaling")
	if err := cmp.Or(err, typeErr, countErr, placeErr, scalingErr); err != nil {
		return nil, err
	}
	if len(scaling) == 0 {
		scaling = []float64{0, 1}
	} else if len(scaling) != 2 {
		return nil, errors.New("its scaling is not two numbers, an offset and a factor")
	}
	if name != "." {
		image.DataFiles = []string{name}
	}
	image.Load = func() (err error) {
		if name != "." {
			if file, err = open(name); err != nil {
				return err
			}
			s = voxels.Plain(file, file.Size())
		} else if s, err = voxels.Open(file); err != nil {
			return err
		}
		if err := s.Skip(offset); err != nil {
			return err
		}
		if image.Data, err = readValues(s, t, n, scaling[1], scaling[0]); err != nil {
			return err
		}
		if _, err := s.Finish(); err != nil {
			return err
		}
		image.Data, err = rearranged(image.Data, stored, ordered)
		return err
	}
	return image, nil
}

func readValues(s *voxels.Stream, t dtype.Type, n int, slope, intercept float64) ([]float32, error) {
	if t != (dtype.Type{}) {
		return voxels.Read(s, t, n, slope, intercept)
	}
	bytes, err := voxels.Read(s, dtype.Type{Kind: 'u', Size: 1}, (n+7)/8, 1, 0)
	if err != nil {
		return nil, err
	}
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(uint8(bytes[i/8]) >> (7 - i%8) & 1)
	}
	return values, nil
}

// rearranged returns the values with the axes in another order, and those that are not spatial running forward.
func rearranged(data []float32, stored, ordered []storedAxis) ([]float32, error) {
	if slices.Equal(stored, ordered) && !slices.ContainsFunc(ordered[3:], func(a storedAxis) bool { return a.backward }) {
		return data, nil
	}
	if err := memory.CheckFits(4 * len(data)); err != nil {
		return nil, err
	}
	steps, at, stride := make([]int, len(stored)), 0, 1
	for _, a := range ordered {
		step := &steps[slices.Index(stored, a)]
		if *step = stride; a.backward && a.number >= 3 {
			*step, at = -stride, at+stride*(a.size-1)
		}
		stride *= a.size
	}
	out, index := memory.Large[float32](len(data)), make([]int, len(stored))
	for _, value := range data {
		out[at] = value
		for axis := range stored {
			at += steps[axis]
			if index[axis]++; index[axis] < stored[axis].size {
				break
			}
			at, index[axis] = at-stored[axis].size*steps[axis], 0
		}
	}
	return out, nil
}
