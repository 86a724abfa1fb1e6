package nifti

import (
	"bytes"
	"fmt"
	"io"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/voxels"
)

const (
	maxExtensionBytes = 1 << 26
	flagBytes         = 4 // after the header; the first says whether extensions follow
)

// Open decodes an image's header. If file is the header of a .hdr/.img pair, pair is asked for the other file.
// Either may be gzipped, which is told from its content.
func Open(file *io.SectionReader, pair func() (*io.SectionReader, error)) (*voxels.Image, error) {
	s, err := voxels.Open(file)
	if err != nil {
		return nil, err
	}
	h, err := readHeader(s)
	if err != nil {
		return nil, err
	}
	image := &voxels.Image{Grid: [3]int{1, 1, 1}}
	if image.Shape, err = h.shape(); err != nil {
		return nil, err
	}
	copy(image.Grid[:], image.Shape)
	image.Affine, image.Warnings = h.affine(image.Grid)
	if bytes.HasPrefix(h.bytes[h.descriptionAt:], []byte("MRtrix")) {
		image.Writer = "MRtrix"
	}
	t, err := h.valueType()
	if err != nil {
		return nil, err
	}
	n, err := dtype.Count(image.Shape)
	if err != nil {
		return nil, err
	}
	offset := h.number(h.voxOffset)
	if !(offset <= maxExtensionBytes) || h.paired && offset < 0 {
		return nil, fmt.Errorf("the header claims that the voxels start at byte %v", offset)
	}

	var extensions []byte
	if h.paired {
		extensions, err = io.ReadAll(io.LimitReader(s, maxExtensionBytes))
	} else { // some writers leave the offset at 0, meaning the earliest place possible
		extensions, err = dtype.ReadBytes(s, int(max(offset-float64(h.size), flagBytes)))
	}
	if err != nil {
		return nil, fmt.Errorf("header extensions: %w", err)
	}
	image.Labels = findLabels(extensions, h.bigEndian)

	if h.paired {
		if s, err = openPair(pair, int64(offset)); err != nil {
			return nil, fmt.Errorf("the pair's .img file: %w", err)
		}
	}
	image.Load = func() (err error) {
		slope, intercept := h.scale()
		if image.Data, err = voxels.Read(s, t, n, slope, intercept); err == nil {
			_, err = s.Finish()
		}
		if err != nil && h.paired {
			err = fmt.Errorf("the pair's .img file: %w", err)
		}
		return err
	}
	return image, nil
}

func openPair(pair func() (*io.SectionReader, error), offset int64) (*voxels.Stream, error) {
	file, err := pair()
	if err != nil {
		return nil, err
	}
	s, err := voxels.Open(file)
	if err != nil {
		return nil, err
	}
	return s, s.Skip(offset)
}
