package pathfile

import (
	"fmt"
	"strings"
)

func (f *vtkFile) readLines(words []string) error {
	switch f.space {
	case "":
		f.in.warn("the file names no frame; taking it as LPS, as Slicer and DIPY do. If it is RAS, add SPACE=RAS to its second line")
	case "RAS", "LPS":
	default:
		return fmt.Errorf("SPACE is %s; want RAS or LPS", excerpt(f.space))
	}
	return f.readCells(words, func(index int64) error {
		if index >= int64(len(f.points)) {
			return fmt.Errorf("a line uses point %d, but there are %d points", index, len(f.points))
		}
		if f.space == "RAS" {
			return f.in.add(f.points[index])
		}
		return f.in.add(flip(f.points[index]))
	}, f.in.endPath)
}

// readCells reads "LINES cells numbers", or from version 5 "LINES offsets indices", and what follows.
func (f *vtkFile) readCells(words []string, point func(index int64) error, endCell func() error) error {
	cells, err := f.count(words, 1)
	if err != nil {
		return err
	}
	left, err := f.count(words, 2)
	if err != nil {
		return err
	}
	t := vtkTypes["int"]
	var offsets []int64
	if f.hasOffsets && cells > 0 {
		if offsets, t, err = f.readOffsets(cells); err != nil {
			return err
		}
		cells--
	}
	mismatch := fmt.Errorf("the cells do not add up to %s", excerpt(strings.Join(words, " ")))
	for cell := range cells {
		var length int64
		if f.hasOffsets {
			length = offsets[cell+1] - offsets[cell]
		} else if length, err = f.index(t); err != nil {
			return err
		} else {
			left--
		}
		if left -= length; left < 0 {
			return mismatch
		}
		for range length {
			index, err := f.index(t)
			if err != nil {
				return err
			}
			if err := point(index); err != nil {
				return err
			}
		}
		if err := endCell(); err != nil {
			return err
		}
	}
	if left != 0 {
		return mismatch
	}
	return nil
}

// readOffsets reads the OFFSETS array, and returns the type of the CONNECTIVITY array that comes next.
func (f *vtkFile) readOffsets(n int64) ([]int64, vtkType, error) {
	t, err := f.array("OFFSETS")
	if err != nil {
		return nil, t, err
	}
	if err := checkHeld(n); err != nil {
		return nil, t, err
	}
	var offsets []int64
	for i := range n {
		offset, err := f.index(t)
		if err != nil {
			return nil, t, err
		}
		if i == 0 && offset != 0 || i > 0 && offset < offsets[i-1] {
			return nil, t, fmt.Errorf("offset %d is %d; OFFSETS must rise from 0", i, offset)
		}
		offsets = append(offsets, offset)
	}
	t, err = f.array("CONNECTIVITY")
	return offsets, t, err
}
