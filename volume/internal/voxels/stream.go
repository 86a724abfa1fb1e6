package voxels

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/clew/clew/internal/files/inputfile"
)

// maxTrailingBytes bounds the search past the voxels for the end of a compressed stream, where its checksum is.
const maxTrailingBytes = 1 << 20

// A Stream is the content of a file, with a bound on how much of it is left.
type Stream struct {
	r          io.Reader
	left       int64 // exact unless compressed
	compressed bool
}

// From returns what follows the first bytes of r.
func From(r *io.SectionReader, offset int64) *io.SectionReader {
	offset = min(offset, r.Size())
	return io.NewSectionReader(r, offset, r.Size()-offset)
}

// Plain returns the stream of the size bytes that r holds.
func Plain(r io.Reader, size int64) *Stream { return &Stream{r: r, left: size} }

// Gzip returns the content of the size bytes of gzip data that r holds.
func Gzip(r io.Reader, size int64) (*Stream, error) {
	unzipped, err := gzip.NewReader(bufio.NewReaderSize(r, 1<<16))
	if err != nil {
		return nil, fmt.Errorf("its gzip header is damaged or cut short: %w", err)
	}
	return &Stream{unzipped, size * inputfile.MaxDeflateRatio, true}, nil
}

// Zlib returns the content of the size bytes of zlib data that r holds.
func Zlib(r io.Reader, size int64) (*Stream, error) {
	unzipped, err := zlib.NewReader(bufio.NewReaderSize(r, 1<<16))
	if err != nil {
		return nil, fmt.Errorf("its zlib header is damaged or cut short: %w", err)
	}
	return &Stream{unzipped, size * inputfile.MaxDeflateRatio, true}, nil
}

// Bzip2 returns the content of the size bytes of bzip2 data that r holds.
func Bzip2(r io.Reader, size int64) *Stream {
	// The format lets a kilobyte expand to a gigabyte, and unpacks slowly. Only a mask that is all but blank
	// comes near this ratio.
	const maxRatio, alwaysAllowed = 100_000, 1 << 28
	return &Stream{bzip2.NewReader(r), max(size*maxRatio, alwaysAllowed), true}
}

// IsGzip reports whether a file begins as gzip data does.
func IsGzip(file *io.SectionReader) bool {
	var lead [3]byte
	n, _ := file.ReadAt(lead[:], 0)
	return string(lead[:n]) == "\x1f\x8b\x08"
}

// Open returns the content of a file that may be gzipped, which is told from its first bytes.
func Open(file *io.SectionReader) (*Stream, error) {
	if IsGzip(file) {
		return Gzip(io.NewSectionReader(file, 0, file.Size()), file.Size())
	}
	return Plain(io.NewSectionReader(file, 0, file.Size()), file.Size()), nil
}

// Read implements io.Reader.
func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	s.left -= int64(n)
	return n, err
}

// Skip passes over n bytes.
func (s *Stream) Skip(n int64) error {
	got, err := io.CopyN(io.Discard, s, n)
	return cutShort(err, got, n)
}

// Finish verifies the checksum of a compressed stream, and returns how many bytes were left unread.
func (s *Stream) Finish() (int64, error) {
	if !s.compressed {
		return s.left, nil
	}
	n, err := io.CopyN(io.Discard, s, maxTrailingBytes)
	switch {
	case err == nil:
		return n, errors.New("it unpacks to far more data than its header describes")
	// Padding after a stream reads as a bad second header, by when the first stream has been verified.
	case err == io.EOF, err == gzip.ErrHeader, err == bzip2.StructuralError("bad magic value in continuation file"):
		return n, nil
	}
	return n, fmt.Errorf("the file is damaged or cut short: %w", err)
}

// Holds returns an error if the stream cannot have n more bytes.
func (s *Stream) Holds(n int64) error {
	switch {
	case n <= s.left:
		return nil
	case s.compressed:
		return fmt.Errorf("the file is too small to unpack to the %d bytes that its header claims: it is cut short, blank or damaged", n)
	}
	return cutShort(io.EOF, s.left, n)
}

func cutShort(err error, got, want int64) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the data is cut short: %d bytes of %d", got, want)
	}
	return err
}
