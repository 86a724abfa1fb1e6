package volume

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/clew/clew/volume/internal/nifti"
)

// A Volume is a scan or a mask as its file holds it.
type Volume struct {
	Shape  Shape
	Affine Affine

	// Data holds the voxels in C order, with the file's scaling applied. If the file has more than three axes,
	// arrays of Shape follow one another.
	Data []float32
	// FileShape lists the size of every axis in the file's order: x, y, z, then any others.
	FileShape []int

	Labels   map[int]string // the names of a label map's values, or nil if the file gives none
	Warnings []string       // what is doubtful about the file
}

// Read reads a NIfTI-1 or NIfTI-2 file, .nii or .nii.gz. The affine is the sform, or the qform if there is no sform.
func Read(path string) (*Volume, error) {
	v, err := read(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return v, nil
}

func read(path string) (*Volume, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, errors.New("it is a folder, not a NIfTI file")
	}
	image, err := nifti.Read(f)
	if err != nil {
		return nil, err
	}

	v := &Volume{Shape: Shape{1, 1, 1}, Affine: image.Affine, Data: image.Data, FileShape: image.Shape, Labels: image.Labels}
	for axis, size := range image.Shape[:min(len(image.Shape), 3)] {
		v.Shape[2-axis] = size
	}
	if !image.Oriented {
		v.Warnings = append(v.Warnings, "it has neither sform nor qform, so its axes are taken as RAS and positions may be mirrored")
	}
	return v, v.Affine.validate()
}
