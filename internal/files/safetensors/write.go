package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"
)

// Write encodes tensors, in the order given, and metadata, which may be nil. The same arguments give the same bytes.
func Write(w io.Writer, tensors []Tensor, metadata map[string]string) error {
	header, err := encodeHeader(tensors, metadata)
	if err != nil {
		return err
	}
	buffer := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	if _, err := w.Write(buffer); err != nil {
		return err
	}
	for _, t := range tensors {
		for chunk := range slices.Chunk(t.Data, 1<<14) {
			buffer = buffer[:0]
			for _, x := range chunk {
				buffer = binary.LittleEndian.AppendUint32(buffer, math.Float32bits(x))
			}
			if _, err := w.Write(buffer); err != nil {
				return err
			}
		}
	}
	return nil
}

func encodeHeader(tensors []Tensor, metadata map[string]string) ([]byte, error) {
	fields := map[string]any{}
	if len(metadata) > 0 {
		fields[metadataKey] = metadata
	}
	var offset int64
	for _, t := range tensors {
		if t.Name == metadataKey || !utf8.ValidString(t.Name) {
			return nil, fmt.Errorf("a tensor cannot be named %q", t.Name)
		}
		if fields[t.Name] != nil {
			return nil, fmt.Errorf("two tensors are named %q", t.Name)
		}
		if !holds(t.Shape, len(t.Data)) {
			return nil, fmt.Errorf("tensor %q has shape %v but %d values", t.Name, t.Shape, len(t.Data))
		}
		end := offset + 4*int64(len(t.Data))
		fields[t.Name] = entry{"F32", append([]int{}, t.Shape...), []int64{offset, end}} // a scalar's shape is [], not null
		offset = end
	}
	header, err := json.Marshal(fields) // sorts the keys
	if err != nil {
		return nil, err
	}
	for len(header)%8 != 0 { // aligns the data, for readers that map the file
		header = append(header, ' ')
	}
	if len(header) > maxHeaderBytes {
		return nil, fmt.Errorf("a header of %d bytes is over the format's limit of %d", len(header), maxHeaderBytes)
	}
	return header, nil
}
