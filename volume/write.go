package volume

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/nifti"
	"github.com/clew/clew/volume/internal/voxels"
)

// Write stores v as NIfTI, whole or not at all, at a path that ends in .nii or .nii.gz. The affine becomes the
// sform, and the qform too unless it is sheared. Voxels are uint8 if all are whole numbers from 0 to 255, and
// float32 otherwise. Labels are kept. FileShape may be nil.
func Write(path string, v *Volume) error {
	name := strings.ToLower(path)
	if !strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".nii") {
		return fmt.Errorf("write %s: end the name in .nii or .nii.gz", path)
	}
	image, err := v.image()
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if !strings.HasSuffix(name, ".gz") {
			return nifti.Write(w, image)
		}
		zipped := gzip.NewWriter(w)
		if err := nifti.Write(zipped, image); err != nil {
			return err
		}
		return zipped.Close()
	})
}

func (v *Volume) image() (*voxels.Image, error) {
	if v == nil {
		return nil, errors.New("there is no volume")
	}
	if v.Layered() {
		return nil, errors.New("NIfTI cannot name overlapping segments; write them one at a time")
	}
	n, err := dtype.Count(v.Shape[:])
	if err != nil {
		return nil, err
	}
	if n == 0 || len(v.Data) == 0 || len(v.Data)%n != 0 {
		return nil, fmt.Errorf("it has %d values for shape %v", len(v.Data), v.Shape)
	}
	shape := []int{v.Shape[2], v.Shape[1], v.Shape[0]}
	if all, _ := dtype.Count(v.FileShape); all == len(v.Data) && len(v.FileShape) > 3 && slices.Equal(v.FileShape[:3], shape) {
		shape = v.FileShape
	} else if len(v.Data) > n {
		shape = append(shape, len(v.Data)/n)
	}
	return &voxels.Image{Shape: shape, Affine: v.Affine, Data: v.Data, Labels: v.Labels}, v.Affine.Validate()
}
