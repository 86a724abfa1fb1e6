package pathfile

import (
	"bufio"
	"fmt"
	"iter"
	"os"
	"unsafe"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/volume"
)

// Write stores paths in the file at path, whole or not at all. Every path needs at least one point,
// and every coordinate must be finite.
func Write(path string, paths [][]volume.World, options ...Option) error {
	return WriteSeq(path, func(yield func([]volume.World, error) bool) {
		for _, points := range paths {
			if !yield(points, nil) {
				return
			}
		}
	}, options...)
}

// WriteSeq is [Write] for paths that come one at a time, as (x, y, z) in RAS millimetres. Its memory does not grow
// with their number, and it keeps no slice, so the sequence may reuse one. If the sequence yields an error,
// WriteSeq returns that error and leaves no file.
func WriteSeq[P ~[3]F, F float32 | float64](path string, paths iter.Seq2[[]P, error], options ...Option) error {
	f, err := formatAmong(writtenFormats, path)
	if err != nil {
		return err
	}
	var fromCaller, invalid error
	set, count := newSettings(options), 0
	checked := func(yield func([]volume.World) bool) {
		var world []volume.World
		index := 0
		for points, err := range paths {
			if fromCaller = err; err != nil {
				return
			}
			world = world[:0]
			for _, p := range points {
				world = append(world, volume.World{float64(p[0]), float64(p[1]), float64(p[2])})
			}
			if invalid = checkPath(index, world); len(world) == 0 {
				invalid = fmt.Errorf("path %d has no points", index)
			}
			if invalid != nil || !yield(world) {
				return
			}
			index, count = index+1, count+len(world)
		}
		if set.radii != nil && len(set.radii) != count {
			invalid = fmt.Errorf("there are %d radii for %d points", len(set.radii), count)
		}
	}
	err = atomicfile.WriteFile(path, func(file *os.File) error {
		out := output{
			Writer: bufio.NewWriterSize(atomicfile.Eager(file), 1<<18), file: file,
			grid: set.grid, radii: set.radii, notes: set.notes, floatBits: 8 * int(unsafe.Sizeof(F(0))),
		}
		encodeErr := f.encode(&out, checked)
		for _, err := range []error{fromCaller, invalid, encodeErr} {
			if err != nil {
				return err
			}
		}
		return out.Flush()
	})
	if fromCaller != nil {
		return fromCaller
	}
	return err
}

// An output is a file being encoded. A write error sticks, so checking one write for each path is enough.
type output struct {
	*bufio.Writer
	file      *os.File
	grid      grid
	radii     []float64 // or nil
	notes     map[string]string
	floatBits int // of the caller's numbers, so that text has no more digits than they do
}

// rewriteHeader replaces the start of the file, once the counts in it are known.
func (out *output) rewriteHeader(header []byte) error {
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := out.file.WriteAt(header, 0)
	return err
}
