package pathfile

import (
	"fmt"
	"iter"
	"strings"

	"github.com/clew/clew/volume"
)

// A format's encode is given only valid points and no empty path, and must not keep a path.
type format struct {
	extension string
	encode    func(out *output, paths iter.Seq[[]volume.World]) error
	decode    func(in *input) error
}

var formats = []format{
	{".csv", encodeCSV, decodeCSV},
	{".mrk.json", encodeMarkups, decodeMarkups},
	{".vtk", encodeVTK, decodeVTK},
	{".tck", encodeTCK, decodeTCK},
	{".trk", encodeTRK, decodeTRK},
	{".trx", encodeTRX, decodeTRX},
}

func formatOf(path string) (format, error) {
	var known []string
	for _, f := range formats {
		if strings.HasSuffix(strings.ToLower(path), f.extension) {
			return f, nil
		}
		known = append(known, f.extension)
	}
	return format{}, fmt.Errorf("%s: unknown path format; end the name in one of %s", path, strings.Join(known, ", "))
}

// CheckExtension returns an error unless the extension of path names a supported format. It does not touch the file,
// and lets a caller fail before long work.
func CheckExtension(path string) error {
	_, err := formatOf(path)
	return err
}
