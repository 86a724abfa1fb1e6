package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

const (
	magic = "CLEWCKPT"
	// version goes up when a reader of the previous version would misread a new file.
	// Version 2 adds the last move, a network's state, and the policy that a run started from.
	version   = 2
	leadBytes = len(magic) + 4 + 4
)

// ErrDamaged is in the error for a file that is not as it was written.
var ErrDamaged = errors.New("it is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// An Array is named data. Its Dtype and Shape are for the caller to compare.
type Array struct {
	Name  string `json:"name"`
	Dtype string `json:"dtype"`
	Shape []int  `json:"shape,omitempty"`
	Data  []byte `json:"-"`
}

type header struct {
	Run    any     `json:"run"`
	Arrays []entry `json:"arrays"`
}

type entry struct {
	Array
	Bytes int `json:"bytes"`
}

// Write encodes run, as JSON, and the arrays.
func Write(w io.Writer, run any, arrays []Array) error {
	h, names, parts := header{Run: run}, map[string]bool{}, make([][]byte, 2)
	for _, a := range arrays {
		if names[a.Name] {
			return fmt.Errorf("two arrays are named %q", a.Name)
		}
		names[a.Name], h.Arrays, parts = true, append(h.Arrays, entry{a, len(a.Data)}), append(parts, a.Data)
	}
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	parts[0] = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte(magic), version), uint32(len(text)))
	parts[1] = text
	sum := crc32.New(castagnoli)
	for _, part := range parts {
		if _, err := io.MultiWriter(w, sum).Write(part); err != nil {
			return err
		}
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

// Read decodes a whole file into run, which is a pointer, and returns its arrays by name. They share data's memory.
// Errors do not name the file: the caller knows it.
func Read(data []byte, run any) (map[string]Array, error) {
	if len(data) < leadBytes+4 || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, fmt.Errorf("%w, or no Clew checkpoint", ErrDamaged)
	}
	data, sum := data[:len(data)-4], binary.LittleEndian.Uint32(data[len(data)-4:])
	if crc32.Checksum(data, castagnoli) != sum {
		return nil, fmt.Errorf("%w: its checksum does not match", ErrDamaged)
	}
	if found := binary.LittleEndian.Uint32(data[len(magic):]); found > version {
		return nil, fmt.Errorf("it has format version %d, and this Clew reads up to %d: upgrade Clew", found, version)
	}
	length, data := binary.LittleEndian.Uint32(data[len(magic)+4:]), data[leadBytes:]
	if uint64(length) > uint64(len(data)) {
		return nil, fmt.Errorf("%w: its header is cut short", ErrDamaged)
	}
	h := header{Run: run}
	if err := json.Unmarshal(data[:length], &h); err != nil {
		return nil, fmt.Errorf("%w: its header: %w", ErrDamaged, err)
	}
	data = data[length:]
	arrays := map[string]Array{}
	for _, e := range h.Arrays {
		if _, repeated := arrays[e.Name]; repeated || e.Bytes < 0 || e.Bytes > len(data) {
			return nil, fmt.Errorf("%w: the array %q is repeated or cut short", ErrDamaged, e.Name)
		}
		e.Data, data = data[:e.Bytes:e.Bytes], data[e.Bytes:]
		arrays[e.Name] = e.Array
	}
	if len(data) > 0 {
		return nil, fmt.Errorf("%w: %d bytes belong to no array", ErrDamaged, len(data))
	}
	return arrays, nil
}
