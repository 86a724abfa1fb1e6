package typed

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLineBytes is the longest line that Lines takes.
const maxLineBytes = 1 << 20

var errNotText = errors.New("this is not text, or is UTF-16 with no byte order mark; save it as UTF-8")

// decode removes a byte order mark, and converts the UTF-16 that may follow one.
func decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// ReadAll returns the text in r with every line ending in LF. It reads little more than maxBytes of a longer text.
func ReadAll(r io.Reader, maxBytes int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(decode(r), int64(maxBytes)+1))
	switch {
	case err != nil:
		return nil, err
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errNotText
	case len(text) > maxBytes:
		return nil, fmt.Errorf("the file is over the limit of %d bytes", maxBytes)
	case bytes.IndexByte(text, '\r') < 0:
		return text, nil
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// Lines calls each with every line of r and its number, counted from 1, and returns the first error.
func Lines(r io.Reader, each func(number int, line string) error) error {
	scanner := bufio.NewScanner(decode(r))
	scanner.Buffer(make([]byte, 1<<14), maxLineBytes)
	scanner.Split(splitLine)
	number := 1
	for ; scanner.Scan(); number++ {
		if err := each(number, scanner.Text()); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over the limit of %d bytes", number, maxLineBytes)
	}
	return scanner.Err()
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, c := range data {
		switch {
		case c > '\r':
		case c == 0:
			return 0, nil, errNotText
		case c == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil // an LF may follow
		case c == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case c == '\r' || c == '\n':
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
