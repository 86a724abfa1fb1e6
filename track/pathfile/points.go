package pathfile

import (
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/clew/clew/volume"
)

// ReadPoints returns a list of points, such as seeds or the vertices of a sphere. The file is a table of x, y and z
// under any name, or a path file, whose paths are joined. An empty list is no error.
func ReadPoints(path string, options ...Option) ([]volume.World, error) {
	var points []volume.World
	for p, err := range ReadPointsSeq(path, options...) {
		if err != nil {
			return nil, err
		}
		if err := checkCounted(int64(len(points))+1, 1); err != nil {
			return nil, readError(path, err)
		}
		points = append(points, p)
	}
	return points, nil
}

// ReadPoint returns the point in a file of [ReadPoints] that must hold exactly one, such as an end that was placed in 3D Slicer.
func ReadPoint(path string, options ...Option) (volume.World, error) {
	points, err := ReadPoints(path, options...)
	if err != nil {
		return volume.World{}, err
	}
	if len(points) != 1 {
		return volume.World{}, fmt.Errorf("%s holds %d placed points, and one is needed", path, len(points))
	}
	return points[0], nil
}

// ReadPointsSeq yields what [ReadPoints] returns, and holds one row of a table at a time.
// An error ends the sequence, and may come after some points.
func ReadPointsSeq(path string, options ...Option) iter.Seq2[volume.World, error] {
	return func(yield func(volume.World, error) bool) {
		var err error
		if f, unknown := formatOf(path); unknown != nil || f.anyTable {
			err = readError(path, readPointTable(path, options, yield))
		} else {
			err = readFile(path, false, options, func(points []volume.World) bool {
				for _, p := range points {
					if !yield(p, nil) {
						return false
					}
				}
				return true
			})
		}
		if err != nil {
			yield(volume.World{}, err)
		}
	}
}

// readPointTable needs no length, so unlike readFile it takes a pipe or an empty file.
func readPointTable(path string, options []Option, yield func(volume.World, error) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return errors.New("it is a folder")
	}
	t := table{warn: warnAbout(path, options)}
	return t.read(file, func(_ float64, p volume.World) error {
		if !yield(p, nil) {
			return errStopped
		}
		return nil
	})
}
