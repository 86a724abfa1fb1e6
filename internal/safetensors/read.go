package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// Read decodes a whole file of float32 tensors, and returns them in the order of their bytes.
// The metadata is nil if the file has none. Errors do not name the file: the caller knows it.
func Read(data []byte) ([]Tensor, map[string]string, error) {
	header, body, err := split(data)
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

	var tensors []Tensor
	var used int64
	for _, e := range entries {
		begin, end := e.Offsets[0], e.Offsets[1]
		switch {
		case e.Dtype != "F32":
			return nil, nil, fmt.Errorf("tensor %q is %s; save it as float32 (F32)", e.name, e.Dtype)
		case begin != used || end < begin:
			return nil, nil, fmt.Errorf("tensor %q takes bytes %d to %d, but should begin at %d", e.name, begin, end, used)
		case end > int64(len(body)):
			return nil, nil, fmt.Errorf("the file is truncated: tensor %q ends at byte %d of %d", e.name, end, len(body))
		case (end-begin)%4 != 0 || !holds(e.Shape, int(end-begin)/4):
			return nil, nil, fmt.Errorf("tensor %q has shape %v but %d bytes", e.name, e.Shape, end-begin)
		}
		values := make([]float32, (end-begin)/4)
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(body[int(begin)+4*i:]))
		}
		tensors, used = append(tensors, Tensor{e.name, e.Shape, values}), end
	}
	if extra := int64(len(body)) - used; extra > 0 {
		return nil, nil, fmt.Errorf("%d bytes after the last tensor belong to none", extra)
	}
	return tensors, metadata, nil
}

func split(data []byte) (header, body []byte, err error) {
	if len(data) <= lengthBytes {
		return nil, nil, fmt.Errorf("truncated, or not a safetensors file: it has only %d bytes", len(data))
	}
	length, rest := binary.LittleEndian.Uint64(data), data[lengthBytes:]
	if length > maxHeaderBytes || rest[0] != '{' {
		switch {
		case bytes.HasPrefix(data, []byte("PK\x03\x04")):
			return nil, nil, errors.New("not a safetensors file but a zip archive, such as an .npz or a PyTorch checkpoint")
		case bytes.HasPrefix(data, []byte("version https://git-lfs")):
			return nil, nil, errors.New("not a safetensors file but a Git LFS pointer; run 'git lfs pull'")
		}
		return nil, nil, errors.New("not a safetensors file")
	}
	if length > uint64(len(rest)) {
		return nil, nil, fmt.Errorf("the file is truncated: it has %d bytes of a header of %d", len(rest), length)
	}
	return rest[:length], rest[length:], nil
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
