package pathfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clew/clew/internal/atomicfile"
	"github.com/clew/clew/volume"
)

// A format's encode is given only finite points and no empty path, and its decode returns the same.
type format struct {
	extension string
	encode    func(w io.Writer, paths [][]volume.World) error
	decode    func(data []byte) ([][]volume.World, error)
}

var formats = []format{
	{".csv", encodeCSV, decodeCSV},
	{".mrk.json", encodeMarkups, decodeMarkups},
}

func formatOf(path string) (format, error) {
	var known []string
	for _, f := range formats {
		if strings.HasSuffix(strings.ToLower(path), f.extension) {
			return f, nil
		}
		known = append(known, f.extension)
	}
	return format{}, fmt.Errorf("%s: unknown path format; end the name in %s", path, strings.Join(known, " or "))
}

// Check returns an error unless the extension of path names a supported format. It does not touch the file,
// and lets a caller fail before long work.
func Check(path string) error {
	_, err := formatOf(path)
	return err
}

// Write stores paths in the file at path, whole or not at all. Every path needs at least one point,
// and every coordinate must be finite.
func Write(path string, paths [][]volume.World) error {
	f, err := formatOf(path)
	if err != nil {
		return err
	}
	for i, points := range paths {
		if len(points) == 0 {
			return fmt.Errorf("write %s: path %d has no points", path, i)
		}
		for j, p := range points {
			if !finite(p[0]) || !finite(p[1]) || !finite(p[2]) {
				return fmt.Errorf("write %s: point %d of path %d is %v", path, j, i, p)
			}
		}
	}
	return atomicfile.Write(path, func(w io.Writer) error { return f.encode(w, paths) })
}

// Read returns the paths in a file, in the order in which they first appear there. None of them is empty.
func Read(path string) ([][]volume.World, error) {
	f, err := formatOf(path)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	paths, err := f.decode(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return paths, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// toUTF8 removes a byte order mark, and converts the UTF-16 that Windows programs write after one.
func toUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
