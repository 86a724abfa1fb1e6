package pathfile

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/clew/clew/volume"
)

const csvHeader = "path,x,y,z\n"

func encodeCSV(out *output, paths iter.Seq[[]volume.World]) error {
	out.WriteString(csvHeader)
	var row []byte
	var number int64
	for points := range paths {
		for _, p := range points {
			row = strconv.AppendInt(row[:0], number, 10)
			for _, x := range p {
				row = strconv.AppendFloat(append(row, ','), x, 'f', -1, out.floatBits)
			}
			row = append(row, '\n')
			if _, err := out.Write(row); err != nil {
				return err
			}
		}
		number++
	}
	return nil
}

func decodeCSV(in *input) error { return decodeTable(in, table{}) }

// decodeTable reads the table twice: to learn whether each path's rows are together, and then for the paths.
func decodeTable(in *input, t table) error {
	t.wantsPaths, t.warn = true, in.warn
	together, err := surveyTable(in, t)
	if err != nil {
		return err
	}
	t.warn = func(string) {}
	if !together {
		return gatherTable(in, t)
	}
	var current float64
	err = t.read(in.from(0), func(number float64, p volume.World) error {
		if number != current {
			current = number
			if err := in.endPath(); err != nil {
				return err
			}
		}
		return in.add(p)
	})
	if err != nil {
		return err
	}
	return in.endPath()
}

func surveyTable(in *input, t table) (together bool, err error) {
	var rows, runs int64
	previous := math.Inf(-1)
	together = true
	err = t.read(in.from(0), func(number float64, _ volume.World) error {
		if number != previous {
			runs++
		}
		together, previous = together && number >= previous, number
		if rows++; !together || in.keepsAll {
			return checkCounted(rows, 1)
		}
		return nil
	})
	switch {
	case err != nil:
		return false, err
	case t.top.header == nil && rows == 0:
		return false, errors.New("the file has no header and no points; the first line should be path,x,y,z")
	case t.top.header == nil && t.layout.path >= 0 && rows > 1 && runs == rows:
		return false, fmt.Errorf("line %d: the first column may number the paths or the points; add the header path,x,y,z, or remove the column", t.firstRow)
	case t.top.header == nil && t.layout.path >= 0:
		in.warn("the file has no header; taking its four columns as path,x,y,z")
	}
	return together, nil
}

// gatherTable yields paths whose rows are mixed, in the order in which they first appear.
func gatherTable(in *input, t table) error {
	var paths [][]volume.World
	index := map[float64]int{} // from a path's number to its place in paths
	err := t.read(in.from(0), func(number float64, p volume.World) error {
		i, seen := index[number]
		if !seen {
			i, index[number] = len(paths), len(paths)
			paths = append(paths, nil)
		}
		paths[i] = append(paths[i], p)
		return nil
	})
	for i := 0; i < len(paths) && err == nil; i++ {
		err = in.emit(paths[i])
	}
	return err
}
