package pathfile

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/clew/clew/volume"
)

// A vtpFile is a VTK XML file being read. Cells may use any point of their piece, so all of those are held.
type vtpFile struct {
	vtpStorage
	space string // RAS or LPS, or empty if the file does not say
}

// decodeVTP yields a file's lines. If it has none, its vertices, or else its bare points, are one list.
func decodeVTP(in *input) error {
	d, err := parseVTP(in)
	if err != nil {
		return err
	}
	var f vtpFile
	if f.vtpStorage, err = newVTPStorage(in, d); err != nil {
		return err
	}
	var hasPoints, hasLines, hasFaces bool
	for _, p := range d.Pieces {
		if min(p.NumberOfPoints, p.NumberOfVerts, p.NumberOfLines) < 0 {
			return errors.New("a piece has a negative count of points or cells")
		}
		hasPoints, hasLines = hasPoints || p.NumberOfPoints > 0, hasLines || p.NumberOfLines > 0
		hasFaces = hasFaces || p.NumberOfPolys > 0 || p.NumberOfStrips > 0
	}
	if hasFaces && !hasLines {
		return errors.New("the file has polygons but no lines: it is a surface, not paths")
	} else if !hasPoints && !hasLines {
		return nil
	}
	if err := f.readSpace(d.Fields.Arrays); err != nil {
		return err
	}
	for _, p := range d.Pieces {
		if err := f.readPiece(p, hasLines); err != nil {
			return err
		}
	}
	return in.endPath()
}

// readSpace looks for the field in which Slicer names the frame: a string, stored as bytes that end in 0.
func (f *vtpFile) readSpace(fields []vtpArray) error {
	if i := slices.IndexFunc(fields, func(a vtpArray) bool { return a.Name == "SPACE" && a.Type == "String" }); i >= 0 {
		values, err := f.open(fields[i], 0)
		for err == nil && len(f.space) < 16 {
			var c float64
			if c, err = values.number(values.vtkType); c == 0 {
				break
			}
			f.space += string(rune(c))
		}
		if err != nil && err != io.EOF {
			return fmt.Errorf("SPACE: %w", err)
		}
	}
	return f.in.checkSpace(f.space, "give it the field data SPACE, a string that holds RAS")
}

func (f *vtpFile) readPiece(p vtpPiece, onlyLines bool) error {
	if p.NumberOfLines == 0 && (onlyLines || p.NumberOfPoints == 0) {
		return nil
	}
	points, err := f.readPoints(p)
	if err != nil {
		return explainVTP("Points", err)
	}
	switch {
	case onlyLines:
		return explainVTP("Lines", f.readCells(p.Lines, p.NumberOfLines, points, f.in.endPath))
	case p.NumberOfVerts > 0:
		return explainVTP("Verts", f.readCells(p.Verts, p.NumberOfVerts, points, func() error { return nil }))
	}
	for i := int64(0); i < p.NumberOfPoints && err == nil; i++ {
		err = f.in.addIndexed(points, i, f.space)
	}
	return err
}

// explainVTP names the element at fault. The file's end has been seen, so an early end is an array's.
func explainVTP(element string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errShortArray
	}
	if err != nil {
		return fmt.Errorf("%s: %w", element, err)
	}
	return nil
}

func (f *vtpFile) readPoints(p vtpPiece) (points []volume.World, err error) {
	if len(p.Points) != 1 || p.Points[0].NumberOfComponents != 3 {
		return nil, errors.New("want one DataArray of 3 components")
	}
	if err := checkHeld(p.NumberOfPoints); err != nil {
		return nil, err
	}
	values, err := f.open(p.Points[0], 3*p.NumberOfPoints)
	if err != nil {
		return nil, err
	}
	return values.readWorld(p.NumberOfPoints, values.vtkType)
}

// readCells adds the points of each cell to the current path. An offset is where its cell ends in the connectivity.
func (f *vtpFile) readCells(arrays []vtpArray, cells int64, points []volume.World, endCell func() error) error {
	open := func(name string, count int64) (*vtpValues, error) {
		i := slices.IndexFunc(arrays, func(a vtpArray) bool { return a.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no DataArray is named %s", name)
		}
		return f.open(arrays[i], count)
	}
	offsets, err := open("offsets", cells)
	if err != nil {
		return err
	}
	connectivity, err := open("connectivity", 0)
	if err != nil {
		return err
	}
	var done int64
	for cell := range cells {
		end, err := offsets.index(offsets.vtkType)
		if err != nil {
			return err
		} else if end < done {
			return fmt.Errorf("offset %d is %d; offsets must rise", cell, end)
		}
		for ; done < end; done++ {
			index, err := connectivity.index(connectivity.vtkType)
			if err != nil {
				return err
			}
			if err := f.in.addIndexed(points, index, f.space); err != nil {
				return err
			}
		}
		if err := endCell(); err != nil {
			return err
		}
	}
	return nil
}
