package pathfile

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clew/clew/volume"
)

// A format's encode is given only valid points and no empty path, and must not keep a path.
type format struct {
	extension string
	encode    func(out *output, paths iter.Seq[[]volume.World]) error // nil if the format is only read
	decode    func(in *input) error
	anyTable  bool // the extension says no more than that the file is a table
}

var formats = []format{
	{".csv", encodeCSV, decodeCSV, true},
	{".mrk.json", encodeMarkups, decodeMarkups, false},
	{".vtk", encodeVTK, decodeVTK, false},
	{".vtp", encodeVTP, decodeVTP, false},
	{".tck", encodeTCK, decodeTCK, false},
	{".trk", encodeTRK, decodeTRK, false},
	{".trx", encodeTRX, decodeTRX, false},
	{".fcsv", nil, decodeFiducials, false},
	{".tsv", nil, decodeCSV, true},
	{".txt", nil, decodeCSV, true},
}

var writtenFormats = slices.DeleteFunc(slices.Clone(formats), func(f format) bool { return f.encode == nil })

func extensionsOf(formats []format) (extensions []string) {
	for _, f := range formats {
		extensions = append(extensions, f.extension)
	}
	return extensions
}

// ReadExtensions lists the extensions that [Read] takes, each with its dot.
func ReadExtensions() []string { return extensionsOf(formats) }

// WriteExtensions lists the extensions that [Write] takes, each with its dot.
func WriteExtensions() []string { return extensionsOf(writtenFormats) }

func formatOf(path string) (format, error) { return formatAmong(formats, path) }

func formatAmong(known []format, path string) (format, error) {
	named := func(f format) bool { return strings.HasSuffix(strings.ToLower(path), f.extension) }
	if i := slices.IndexFunc(known, named); i >= 0 {
		return known[i], nil
	}
	cause := "unknown path format"
	if slices.ContainsFunc(formats, named) {
		cause = "this path format is read but not written"
	}
	return format{}, fmt.Errorf("%s: %s; end the name in one of %s", path, cause, strings.Join(extensionsOf(known), ", "))
}

// CheckExtension returns an error unless the extension of path names a format that [Write] takes. It does not touch
// the file, and lets a caller fail before long work.
func CheckExtension(path string) error {
	_, err := formatAmong(writtenFormats, path)
	return err
}

// CanRead reports whether the extension of path names a format that [Read] takes. It does not touch the file.
func CanRead(path string) bool {
	_, err := formatOf(path)
	return err == nil
}

// Stem returns the name of a file that [Read] takes, without its folders and its extension.
func Stem(path string) (stem string, canRead bool) {
	f, err := formatOf(path)
	if err != nil {
		return "", false
	}
	return filepath.Base(path)[:len(filepath.Base(path))-len(f.extension)], true
}
