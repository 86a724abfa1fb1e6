package voxels

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
)

// ReadText reads n numbers that white space or commas set apart, and reports whether more follow.
func ReadText(data *io.SectionReader, n int) (values []float32, surplus bool, err error) {
	if data.Size() < 2*int64(n)-1 {
		return nil, false, fmt.Errorf("voxels: the data is cut short: %d bytes cannot hold %d numbers", data.Size(), n)
	}
	words := bufio.NewScanner(data)
	words.Split(func(text []byte, atEOF bool) (int, []byte, error) {
		const separators = " \t\n\v\f\r,"
		word := bytes.TrimLeft(text, separators)
		if end := bytes.IndexAny(word, separators); end >= 0 {
			return len(text) - len(word) + end, word[:end], nil
		}
		if atEOF && len(word) > 0 {
			return len(text), word, nil
		}
		return len(text) - len(word), nil, nil
	})
	for len(values) < n && words.Scan() {
		v, err := strconv.ParseFloat(words.Text(), 64)
		if err != nil {
			return nil, false, fmt.Errorf("voxels: value %d is %.40q, which is not a number", len(values)+1, words.Text())
		}
		values = append(values, float32(v))
	}
	if words.Err() != nil {
		return nil, false, fmt.Errorf("voxels: value %d is not a number: %w", len(values)+1, words.Err())
	}
	if len(values) < n {
		return nil, false, fmt.Errorf("voxels: the data is cut short: %d numbers of %d", len(values), n)
	}
	return values, words.Scan(), nil
}
