package npz

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/clew/clew/internal/files/inputfile"
)

// An Archive is an open .npz file. Its errors name the array but not the file.
type Archive struct {
	file    *inputfile.File
	entries map[string]*zip.File
}

// Load returns the shape and the values, in C order, of one array of the file at path.
func Load(path, name string) (shape []int, data []float64, err error) {
	a, err := Open(path)
	if err == nil {
		defer a.Close()
		shape, data, err = a.Float64(name)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", path, err)
	}
	return shape, data, nil
}

// Open opens the archive at path. Its error gives the cause and leaves naming the file to the caller.
func Open(path string) (*Archive, error) {
	f, err := inputfile.Open(path)
	if err != nil {
		return nil, err
	}
	entries, err := list(f)
	if err != nil {
		f.Close()
		return nil, err
	}
	return &Archive{file: f, entries: entries}, nil
}

func list(f *inputfile.File) (map[string]*zip.File, error) {
	r, err := zip.NewReader(f, f.Size())
	if err != nil {
		return nil, errors.New("it is not an .npz file, or is cut short")
	}
	r.RegisterDecompressor(zip.Deflate, flate.NewReader)
	entries := make(map[string]*zip.File)
	for _, entry := range r.File {
		entries[strings.TrimSuffix(entry.Name, ".npy")] = entry
	}
	return entries, nil
}

// Close closes the file.
func (a *Archive) Close() error { return a.file.Close() }

// Has reports whether the archive holds the named array.
func (a *Archive) Has(name string) bool { return a.entries[name] != nil }

// Names returns the names of the arrays, in order.
func (a *Archive) Names() []string { return slices.Sorted(maps.Keys(a.entries)) }

// Float64 returns the shape and values of the named array.
func (a *Archive) Float64(name string) ([]int, []float64, error) {
	return Read(a, name, func(v float64) float64 { return v })
}

// Read returns the shape of the named array and its values, each passed through convert.
func Read[T any](a *Archive, name string, convert func(float64) T) ([]int, []T, error) {
	shape, err := a.Shape(name)
	if err != nil {
		return nil, nil, err
	}
	var out []T
	err = a.use(name, func(r io.Reader, size int64) error {
		found, dataBytes, err := describe(r, size)
		if err == nil {
			out, err = values(found, r, dataBytes, convert)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return shape, out, nil
}

// Text returns the one string that the named array holds.
func (a *Archive) Text(name string) (string, error) {
	found, err := a.read(name)
	if err != nil {
		return "", err
	}
	if !found.isText() {
		return "", fmt.Errorf("array %s holds numbers, not text", name)
	}
	return found.text(), nil
}

// Shape returns the shape of the named array of numbers without unpacking its values.
func (a *Archive) Shape(name string) ([]int, error) {
	var found *array
	err := a.use(name, func(r io.Reader, size int64) (err error) {
		found, _, err = describe(r, size)
		return err
	})
	if err != nil {
		return nil, err
	}
	if found.isText() {
		return nil, fmt.Errorf("array %s holds text, not numbers", name)
	}
	return found.shape, nil
}

func (a *Archive) read(name string) (found *array, err error) {
	err = a.use(name, func(r io.Reader, size int64) (err error) {
		found, err = readArray(r, size)
		return err
	})
	return found, err
}

// use calls read with the content of the named entry and its size, once that size is seen to be possible.
func (a *Archive) use(name string, read func(r io.Reader, size int64) error) error {
	entry := a.entries[name]
	if entry == nil {
		return fmt.Errorf("array %s is missing", name)
	}
	possible := min(entry.CompressedSize64, uint64(a.file.Size()))
	if entry.Method == zip.Deflate {
		possible *= inputfile.MaxDeflateRatio
	}
	r, err := entry.Open()
	if err != nil {
		return fmt.Errorf("array %s: %w", name, err)
	}
	defer r.Close()
	if entry.UncompressedSize64 > possible {
		return fmt.Errorf("array %s: the file is too small to unpack to the %d bytes that it claims", name, entry.UncompressedSize64)
	}
	if err := read(r, int64(entry.UncompressedSize64)); err != nil {
		return fmt.Errorf("array %s: %w", name, err)
	}
	return nil
}
