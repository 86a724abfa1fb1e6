package pathfile

import (
	"fmt"
	"strings"

	"github.com/clew/clew/volume"
)

func (f *vtkFile) readLines(words []string) error {
	if err := f.in.checkSpace(f.space, "add SPACE=RAS to its second line"); err != nil {
		return err
	}
	return f.readCells(words, func(index int64) error { return f.in.addIndexed(f.points, index, f.space) }, f.in.endPath)
}

// checkSpace takes the frame that a VTK file of either kind names, and says how to name RAS if it names none.
func (in *input) checkSpace(space, howToNameRAS string) error {
	switch space {
	case "":
		in.warn("the file names no frame; taking it as LPS, as Slicer and DIPY do. If it is RAS, " + howToNameRAS)
	case ras, lps:
	default:
		return fmt.Errorf("SPACE is %s; want RAS or LPS", excerpt(space))
	}
	return nil
}

// addIndexed appends one of a VTK file's points to the current path.
func (in *input) addIndexed(points []volume.World, index int64, space string) error {
	if index >= int64(len(points)) {
		return fmt.Errorf("a line uses point %d, but there are %d points", index, len(points))
	}
	if space == ras {
		return in.add(points[index])
	}
	return in.add(flip(points[index]))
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
