package npz

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// An Entry is one array to write.
type Entry struct {
	Name  string
	Shape []int // nil for a single value
	Data  any   // []float32, []float64, []int32 or []bool in C order, or a string
}

// Write writes a compressed archive. The same entries always give the same bytes.
func Write(w io.Writer, entries []Entry) error {
	archive := zip.NewWriter(w)
	compressor := new(deflater)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.w = w
		return compressor, nil
	})
	for _, e := range entries {
		entry, err := archive.Create(e.Name + ".npy")
		if err == nil {
			err = e.write(entry)
		}
		if err != nil {
			return fmt.Errorf("array %s: %w", e.Name, err)
		}
	}
	return archive.Close()
}

func (e Entry) write(w io.Writer) error {
	switch data := e.Data.(type) {
	case []float32:
		return writeArray(w, "<f4", e.Shape, data)
	case []float64:
		return writeArray(w, "<f8", e.Shape, data)
	case []int32:
		return writeArray(w, "<i4", e.Shape, data)
	case []bool:
		return writeArray(w, "|b1", e.Shape, data)
	case string:
		codes := []rune(data)
		return writeArray(w, fmt.Sprintf("<U%d", len(codes)), nil, codes)
	}
	return fmt.Errorf("cannot store a %T", e.Data)
}

func writeArray[T any](w io.Writer, descr string, shape []int, data []T) error {
	buffer := header(descr, shape)
	if _, err := w.Write(buffer); err != nil {
		return err
	}
	for block := range slices.Chunk(data, 1<<14) {
		var err error
		if buffer, err = binary.Append(buffer[:0], binary.LittleEndian, block); err != nil {
			return err
		}
		if _, err := w.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}
