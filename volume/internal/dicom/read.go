package dicom

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/voxels"
)

// Open describes the series in and below dir that has the name as its number, description or UID, or else the only
// one. Load runs dcm2niix, unless the series is one file, which must be converted to be described.
func Open(ctx context.Context, dir, name string) (*voxels.Image, error) {
	s, err := find(ctx, dir, name)
	if err != nil {
		return nil, err
	}
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	open := s.openSlices
	if s.frames > 1 {
		open = s.openFrames
	}
	image, err := open(ctx, program)
	if err != nil {
		return nil, fmt.Errorf("series %d: %w", s.number, err)
	}
	return image, nil
}

func (s *series) openFrames(ctx context.Context, program string) (*voxels.Image, error) {
	if len(s.slices) > 1 {
		return nil, errors.New("it is several files of many frames each; put one in a folder of its own")
	}
	image, err := convert(ctx, program, s.slices[0].path)
	if err != nil {
		return nil, err
	}
	image.Load = func() error { return nil }
	return image, nil
}

func (s *series) openSlices(ctx context.Context, program string) (*voxels.Image, error) {
	k, err := s.stack()
	if err != nil {
		return nil, err
	}
	image := &voxels.Image{Grid: [3]int{s.columns, s.rows, k.layers}, Affine: s.affine(k), Warnings: k.warnings}
	image.Shape = []int{s.columns, s.rows, k.layers}
	if _, err := dtype.Count([]int{s.columns, s.rows, max(k.layers, len(s.slices))}); err != nil {
		return nil, err
	}
	image.Load = func() error {
		size := s.columns * s.rows
		data := make([]float32, size*len(s.slices))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, slice := range s.slices {
			group.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				converted, err := convert(ctx, program, slice.path)
				if err != nil {
					return err
				}
				if converted.Grid != [3]int{s.columns, s.rows, 1} || len(converted.Data) != size {
					return fmt.Errorf("%s: dcm2niix makes it an image of shape %v, not one slice", slice.path, converted.Shape)
				}
				s.copyRows(data[i*size:][:size], converted, image.Affine)
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		image.Data = k.spread(data)
		return nil
	}
	return image, nil
}

// copyRows puts a slice's rows back in the file's order, which dcm2niix reverses.
func (s *series) copyRows(dst []float32, converted *voxels.Image, affine [4][4]float64) {
	along := 0.0
	for i := range 3 {
		along += converted.Affine[i][1] * affine[i][1]
	}
	for row := range s.rows {
		from := row
		if along < 0 {
			from = s.rows - 1 - row
		}
		copy(dst[row*s.columns:], converted.Data[from*s.columns:][:s.columns])
	}
}
