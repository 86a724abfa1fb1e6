package pathfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/clew/clew/volume"
)

const vtkMagic = "# vtk DataFile Version"

// A vtkFile is what has been read of a file. Lines may use any point, so all points are held.
type vtkFile struct {
	vtkScanner
	in         *input
	hasOffsets bool   // cells are in the layout of version 5
	space      string // RAS or LPS, or empty if the file does not say
	points     []volume.World
}

func decodeVTK(in *input) error {
	f := vtkFile{vtkScanner: vtkScanner{r: in.from(0), size: in.size, order: binary.BigEndian}, in: in}
	if err := f.readHeader(); err != nil {
		return err
	}
	for {
		words, err := f.section()
		if err == io.EOF && f.points != nil && len(f.points) == 0 {
			return nil
		} else if err == io.EOF {
			return errors.New("the file has no LINES: it is truncated, or holds no paths")
		} else if err != nil {
			return err
		}
		switch keyword := strings.ToUpper(words[0]); keyword {
		case "FIELD":
			err = f.readField(words)
		case "POINTS":
			err = f.readPoints(words)
		case "VERTICES":
			err = f.readCells(words, func(int64) error { return nil }, func() error { return nil })
		case "LINES":
			return f.readLines(words) // the rest is attributes
		case "POLYGONS", "TRIANGLE_STRIPS", "POINT_DATA", "CELL_DATA":
			if f.points != nil && len(f.points) == 0 {
				return nil
			}
			return fmt.Errorf("the file has %s but no LINES: it is a surface or a point cloud, not paths", keyword)
		default:
			return fmt.Errorf("found %s where a section such as POINTS or LINES should start", excerpt(words[0]))
		}
		if err != nil {
			return err
		}
	}
}

func (f *vtkFile) readHeader() error {
	start, _ := f.r.Peek(len(vtkMagic))
	if !strings.EqualFold(string(start), vtkMagic[:len(start)]) {
		return fmt.Errorf("not a legacy VTK file: it does not start with %q", vtkMagic)
	}
	first, err := f.line()
	if err != nil {
		return err
	}
	version, err := strconv.ParseFloat(strings.TrimSpace(first[min(len(first), len(vtkMagic)):]), 64)
	if err != nil || !(version <= 5.1) {
		return fmt.Errorf("the first line is %s; want a version up to 5.1", excerpt(first))
	}
	f.hasOffsets = version >= 5

	title, err := f.line()
	if err != nil {
		return err
	}
	if _, space, ok := strings.Cut(title, "SPACE="); ok {
		f.space = space[:min(3, len(space))]
	} else if title == "Data values for Tracks" { // from MRtrix's tckconvert
		f.space = ras
	}

	words, err := f.section()
	if err != nil {
		return err
	}
	if f.binary = strings.EqualFold(words[0], "BINARY"); !f.binary && !strings.EqualFold(words[0], "ASCII") {
		return fmt.Errorf("the third line is %s; want ASCII or BINARY", excerpt(words[0]))
	}
	if words, err = f.section(); err != nil {
		return err
	}
	if kind := strings.Join(words, " "); !strings.EqualFold(kind, "DATASET POLYDATA") {
		return fmt.Errorf("the file holds %s; paths are DATASET POLYDATA", excerpt(kind))
	}
	return nil
}

// readField skips "FIELD name arrays", but for the array in which Slicer may name the frame.
func (f *vtkFile) readField(words []string) error {
	arrays, err := f.count(words, 2)
	if err != nil {
		return err
	}
	for range arrays {
		words, err := f.section() // name components tuples type
		if err != nil {
			return err
		}
		if words[0] == "NULL_ARRAY" {
			continue
		}
		components, err := f.count(words, 1)
		if err != nil {
			return err
		}
		tuples, err := f.count(words, 2)
		if err != nil {
			return err
		}
		if components > 0 && tuples > f.size/components {
			return errTruncated
		}
		for range components * tuples {
			if err := f.readFieldValue(words); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *vtkFile) readFieldValue(words []string) error {
	if words[len(words)-1] == "string" {
		text, err := f.text()
		if words[0] == "SPACE" {
			f.space = text
		}
		return err
	}
	t, err := vtkTypeOf(words)
	if err == nil {
		_, err = f.number(t)
	}
	return err
}

// readPoints reads "POINTS count type".
func (f *vtkFile) readPoints(words []string) error {
	n, err := f.count(words, 1)
	if err != nil {
		return err
	}
	t, err := vtkTypeOf(words)
	if err != nil {
		return err
	}
	if err := f.fits(words, 3*n, t); err != nil {
		return err
	}
	if err := checkHeld(n); err != nil {
		return err
	}
	f.points, err = f.readWorld(n, t)
	return err
}
