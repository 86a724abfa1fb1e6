package metaimage

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/volume/internal/voxels"
)

const (
	// atEnd is the HeaderSize which says that the voxels are the last bytes of their file.
	atEnd        = -1
	maxDataFiles = 1 << 13
)

var (
	listed = regexp.MustCompile(`^LIST(?:\s+(\d)D?)?$`)
	// A pattern is a name that holds one number in printf's way, then up to three of its first, last and step.
	pattern = regexp.MustCompile(`^([^%]*%[0-9]{0,2}(?:\.[0-9])?)[di]([^%]*?)((?:\s+\d{1,9}){0,2}|(?:\s+\d{1,9}){2}\s+-?\d{1,9})$`)
)

// dataFiles names the files among which the voxels are shared equally. There are none if they follow the header, in rest.
func (h *header) dataFiles(sizes []int, rest io.Reader) (names []string) {
	value, slices := h.text("ElementDataFile"), sizes[len(sizes)-1]
	want := slices
	if list := listed.FindStringSubmatch(value); list != nil {
		if axes, _ := strconv.Atoi(list[1]); 0 < axes && axes <= len(sizes) {
			want, _ = dtype.Count(sizes[axes:]) // the whole shape has been counted
		}
		lines := bufio.NewScanner(io.LimitReader(rest, maxHeaderBytes))
		for len(names) <= maxDataFiles && lines.Scan() {
			if name := strings.TrimSpace(lines.Text()); name != "" {
				names = append(names, name)
			}
		}
	} else if parts := pattern.FindStringSubmatch(value); parts != nil {
		names = expand(parts[1]+"d"+parts[2], strings.Fields(parts[3]), slices)
	} else if strings.EqualFold(value, "LOCAL") {
		return nil
	} else {
		return []string{value}
	}
	if want > maxDataFiles {
		h.failf("its data is spread over %d files, and the limit is %d; save it as one .mha file", want, maxDataFiles)
	} else if len(names) != want {
		h.failf("ElementDataFile names %d files, but DimSize needs %d", len(names), want)
	}
	return names
}

// expand returns the names of a pattern. Without a last number there is one for each slice.
func expand(format string, bounds []string, slices int) (names []string) {
	given := []int{1, 0, 1}
	for i, word := range bounds {
		given[i], _ = strconv.Atoi(word) // the pattern admits only small numbers
	}
	first, last, step := given[0], given[1], given[2]
	if len(bounds) < 2 {
		last = first + slices - 1
	}
	for i := first; min(first, last) <= i && i <= max(first, last) && len(names) <= maxDataFiles; i += step {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

// An encoding says how each data file holds its voxels.
type encoding struct {
	dtype.Type
	binary, compressed bool
	headerSize         int64
	compressedSize     int64 // or 0 if unknown
}

func (h *header) encoding() encoding {
	e := encoding{
		Type: h.valueType(), binary: h.flag(true, "BinaryData"), compressed: h.flag(false, "CompressedData"),
		headerSize: int64(h.integers("HeaderSize", 1, 0, atEnd, dtype.MaxValues)[0]),
	}
	if e.headerSize == atEnd && e.compressed {
		e.compressedSize = int64(h.integers("CompressedDataSize", 1, 0, 0, dtype.MaxValues)[0])
	}
	if e.headerSize == atEnd && (!e.binary || e.compressed && e.compressedSize == 0) {
		h.failf("HeaderSize is -1, but the length of text or of compressed data is unknown; give the number of bytes to skip")
	}
	return e
}

// read returns the n values in a file, which begin at start or later, and whether more follows them.
func (e encoding) read(file *io.SectionReader, start int64, n int) (values []float32, surplus bool, err error) {
	switch {
	case e.headerSize != atEnd:
		start = max(start, e.headerSize)
	case e.compressed:
		start = max(start, file.Size()-e.compressedSize)
	default:
		start = max(start, file.Size()-int64(n*e.Size))
	}
	data := voxels.From(file, start)
	if !e.binary {
		return voxels.ReadText(data, n)
	}
	s := voxels.Plain(data, data.Size())
	if e.compressed {
		unpack := voxels.Zlib
		if voxels.IsGzip(data) { // ITK takes either
			unpack = voxels.Gzip
		}
		if s, err = unpack(data, data.Size()); err != nil {
			return nil, false, err
		}
	}
	return voxels.ReadRest(s, e.Type, n)
}
