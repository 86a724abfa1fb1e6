package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/files/inputfile"
)

const maxBodyBytes = 4 * dtype.MaxValues

// Read decodes a whole file of float32 tensors, and returns them in the order of their bytes.
// The metadata is nil if the file has none. Errors do not name the file: the caller knows it.
func Read(data []byte) ([]Tensor, map[string]string, error) {
	return read(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// ReadFile is Read of the file at path. It reads the values only once the header is seen to describe the file.
func ReadFile(path string) ([]Tensor, map[string]string, error) {
	f, err := inputfile.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	return read(f.SectionReader)
}

func read(file *io.SectionReader) ([]Tensor, map[string]string, error) {
	header, err := readHeader(file)
	if err != nil {
		return nil, nil, err
	}
	entries, metadata, err := decodeHeader(header)
	if err != nil {
		return nil, nil, fmt.Errorf("bad safetensors header: %w", err)
	}
	slices.SortStableFunc(entries, func(a, b namedEntry) int {
		return cmp.Or(cmp.Compare(a.Offsets[0], b.Offsets[0]), cmp.Compare(a.Offsets[1], b.Offsets[1]))
	})

	var used int64
	bodyBytes := file.Size() - lengthBytes - int64(len(header))
	for _, e := range entries {
		begin, end := e.Offsets[0], e.Offsets[1]
		switch {
		case e.Dtype != "F32":
			return nil, nil, fmt.Errorf("tensor %q is %s; save it as float32 (F32)", e.name, e.Dtype)
		case begin != used || end < begin:
			return nil, nil, fmt.Errorf("tensor %q takes bytes %d to %d, but should begin at %d", e.name, begin, end, used)
		case end > bodyBytes:
			return nil, nil, fmt.Errorf("the file is truncated: tensor %q ends at byte %d of %d", e.name, end, bodyBytes)
		case (end-begin)%4 != 0 || !holds(e.Shape, int(end-begin)/4):
			return nil, nil, fmt.Errorf("tensor %q has shape %v but %d bytes", e.name, e.Shape, end-begin)
		}
		used = end
	}
	if extra := bodyBytes - used; extra > 0 {
		return nil, nil, fmt.Errorf("%d bytes after the last tensor belong to none", extra)
	}
	if used > maxBodyBytes {
		return nil, nil, fmt.Errorf("its tensors take %d bytes, over the limit of %d", used, maxBodyBytes)
	}

	var tensors []Tensor
	for _, e := range entries {
		values := make([]float32, (e.Offsets[1]-e.Offsets[0])/4)
		for block := range slices.Chunk(values, 1<<14) {
			if err := binary.Read(file, binary.LittleEndian, block); err != nil {
				return nil, nil, fmt.Errorf("tensor %q: %w", e.name, err)
			}
		}
		tensors = append(tensors, Tensor{e.name, e.Shape, values})
	}
	return tensors, metadata, nil
}

// readHeader leaves the file at its first value.
func readHeader(file *io.SectionReader) ([]byte, error) {
	if file.Size() <= lengthBytes {
		return nil, fmt.Errorf("truncated, or not a safetensors file: it has only %d bytes", file.Size())
	}
	lead := make([]byte, min(file.Size(), 32))
	if _, err := file.ReadAt(lead, 0); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(lead)
	if length > maxHeaderBytes || lead[lengthBytes] != '{' {
		switch {
		case bytes.HasPrefix(lead, []byte("PK\x03\x04")):
			return nil, errors.New("not a safetensors file but a zip archive, such as an .npz or a PyTorch checkpoint")
		case bytes.HasPrefix(lead, []byte("version https://git-lfs")):
			return nil, errors.New("not a safetensors file but a Git LFS pointer; run 'git lfs pull'")
		}
		return nil, errors.New("not a safetensors file")
	}
	if rest := file.Size() - lengthBytes; length > uint64(rest) {
		return nil, fmt.Errorf("the file is truncated: it has %d bytes of a header of %d", rest, length)
	}
	header := make([]byte, lengthBytes+length)
	_, err := io.ReadFull(file, header)
	return header[lengthBytes:], err
}

type namedEntry struct {
	name string
	entry
}

// decodeHeader reads key by key, because decoding into a map would hide a repeated name.
func decodeHeader(header []byte) (entries []namedEntry, metadata map[string]string, err error) {
	if !utf8.Valid(header) || !json.Valid(header) {
		return nil, nil, errors.New("it is not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(header))
	if _, err := decoder.Token(); err != nil { // the opening brace
		return nil, nil, err
	}
	seen := map[string]bool{}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, nil, err
		}
		name, _ := key.(string)
		if seen[name] {
			return nil, nil, fmt.Errorf("%q appears twice", name)
		}
		seen[name] = true
		if name == metadataKey {
			if decoder.Decode(&metadata) != nil {
				return nil, nil, errors.New("the metadata is not a map of strings")
			}
			continue
		}
		e := namedEntry{name: name}
		if decoder.Decode(&e.entry) != nil || e.Dtype == "" || e.Shape == nil || len(e.Offsets) != 2 {
			return nil, nil, fmt.Errorf("tensor %q needs a dtype, a shape and two data_offsets", name)
		}
		entries = append(entries, e)
	}
	return entries, metadata, nil
}
