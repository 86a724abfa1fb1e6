// Package npz reads and writes NumPy's .npz archives.
//
// Reading converts any real dtype, byte order and memory order to the Go type asked for, in C order, and
// allocates only for data that the file really holds.
package npz

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
)

// An Archive is an open .npz file. Its errors name the array but not the file.
type Archive struct {
	file    *os.File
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
	f, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	} else if err != nil {
		return nil, err
	}
	entries, err := list(f)
	if err != nil {
		f.Close()
		return nil, err
	}
	return &Archive{file: f, entries: entries}, nil
}

func list(f *os.File) (map[string]*zip.File, error) {
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a folder, not an .npz file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	}
	r, err := zip.NewReader(f, info.Size())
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

// Names returns the names of the arrays, sorted.
func (a *Archive) Names() []string { return slices.Sorted(maps.Keys(a.entries)) }

// Has reports whether the archive holds the named array.
func (a *Archive) Has(name string) bool { return a.entries[name] != nil }

// Float64 returns the shape and values of the named array.
func (a *Archive) Float64(name string) ([]int, []float64, error) {
	return Read(a, name, func(v float64) float64 { return v })
}

// Read returns the shape of the named array and its values, each passed through convert.
func Read[T any](a *Archive, name string, convert func(float64) T) ([]int, []T, error) {
	found, err := a.read(name)
	if err != nil {
		return nil, nil, err
	}
	if found.isText() {
		return nil, nil, fmt.Errorf("array %s holds text, not numbers", name)
	}
	return found.shape, values(found, convert), nil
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

func (a *Archive) read(name string) (*array, error) {
	entry := a.entries[name]
	if entry == nil {
		return nil, fmt.Errorf("array %s is missing", name)
	}
	r, err := entry.Open()
	if err != nil {
		return nil, fmt.Errorf("array %s: %w", name, err)
	}
	defer r.Close()
	found, err := readArray(r)
	if err != nil {
		return nil, fmt.Errorf("array %s: %w", name, err)
	}
	return found, nil
}
