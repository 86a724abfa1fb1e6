package metaimage

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
)

const (
	maxHeaderBytes = 1 << 24
	maxAxes        = 10 // the format's limit
)

// The format has no magic number, and its fields come in any order.
var mark = regexp.MustCompile(`^(\x{feff}|[^\x00]*\n)?[ \t]*(ObjectType|NDims)[ \t]*[=:]`)

// Begins reports whether a file's first bytes are this format's.
func Begins(lead string) bool { return mark.MatchString(lead) }

// elementTypes is keyed by what follows MET_. A long has four bytes on every system.
var elementTypes = map[string]dtype.Type{
	"CHAR": {Kind: 'i', Size: 1}, "UCHAR": {Kind: 'u', Size: 1}, "ASCII_CHAR": {Kind: 'i', Size: 1},
	"SHORT": {Kind: 'i', Size: 2}, "USHORT": {Kind: 'u', Size: 2},
	"INT": {Kind: 'i', Size: 4}, "UINT": {Kind: 'u', Size: 4},
	"LONG": {Kind: 'i', Size: 4}, "ULONG": {Kind: 'u', Size: 4},
	"LONG_LONG": {Kind: 'i', Size: 8}, "ULONG_LONG": {Kind: 'u', Size: 8},
	"FLOAT": {Kind: 'f', Size: 4}, "DOUBLE": {Kind: 'f', Size: 8},
}

// A header remembers the first fault in the fields that were asked for, and gives a harmless value in its place.
type header struct {
	fields map[string][]string // by name in lower case; a writer's own may repeat
	size   int64               // in bytes, to the end of the line of ElementDataFile, which is the last
	err    error
}

func readHeader(file io.Reader) (*header, error) {
	h := &header{fields: map[string][]string{}}
	r := bufio.NewReader(io.LimitReader(file, maxHeaderBytes))
	for h.fields["elementdatafile"] == nil {
		line, err := r.ReadString('\n')
		if err != nil && err != io.EOF {
			return nil, err
		}
		if h.size += int64(len(line)); h.size == maxHeaderBytes {
			return nil, fmt.Errorf("its header is longer than the limit of %d bytes", maxHeaderBytes)
		}
		if line == "" {
			return nil, fmt.Errorf("its header ends after %d bytes with no ElementDataFile: it is cut short, or is no image", h.size)
		}
		// ITK copies other formats' text into a header, line breaks and all, so a line need not be a field.
		if at := strings.IndexAny(line, "=:"); at >= 0 {
			name := strings.ToLower(strings.Trim(line[:at], "\ufeff \t"))
			h.fields[name] = append(h.fields[name], strings.TrimSpace(line[at+1:]))
		}
	}
	return h, nil
}

func (h *header) failf(format string, args ...any) {
	if h.err == nil {
		h.err = fmt.Errorf(format, args...)
	}
}

// field returns the first of the names that the header has, and its value.
func (h *header) field(names ...string) (name, value string) {
	for _, name := range names {
		if values := h.fields[strings.ToLower(name)]; values != nil {
			for _, other := range values {
				if other != values[0] {
					h.failf("its header gives %s twice, as %.40q and %.40q", name, values[0], other)
				}
			}
			return name, values[0]
		}
	}
	return names[0], ""
}

func (h *header) text(name string) string {
	_, value := h.field(name)
	return value
}

// flag reads a truth value by its first letter, as ITK does.
func (h *header) flag(absent bool, names ...string) bool {
	name, value := h.field(names...)
	if value == "" {
		return absent
	}
	if !strings.ContainsAny(value[:1], "Tt1Ff0") {
		h.failf("%s is %.40q, but must be True or False", name, value)
	}
	return strings.ContainsAny(value[:1], "Tt1")
}

// numbers returns a field's n numbers, or nil if it is absent.
func (h *header) numbers(n int, names ...string) (numbers []float64) {
	name, value := h.field(names...)
	for word := range strings.FieldsSeq(value) {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			h.failf("%s holds %.40q, which is not a finite number", name, word)
			return nil
		}
		numbers = append(numbers, v)
	}
	if numbers != nil && len(numbers) != n {
		h.failf("%s should list %d numbers, but is %.80q", name, n, value)
		return nil
	}
	return numbers
}

// integers returns a field's n whole numbers, which are all absent if it is.
func (h *header) integers(name string, n, absent, least, greatest int) []int {
	integers, numbers := make([]int, n), h.numbers(n, name)
	for i := range integers {
		integers[i] = absent
	}
	for i, v := range numbers {
		if v != math.Trunc(v) || v < float64(least) || v > float64(greatest) {
			h.failf("%s holds %v, but needs whole numbers from %d to %d", name, v, least, greatest)
			break
		}
		integers[i] = int(v)
	}
	return integers
}

func (h *header) sizes() []int {
	if kind := h.text("ObjectType"); kind != "" && !strings.EqualFold(kind, "Image") {
		h.failf("its ObjectType is %.40q, not Image", kind)
	}
	for _, name := range []string{"NDims", "DimSize", "ElementType", "ElementDataFile"} {
		if h.text(name) == "" {
			h.failf("its header gives no %s; ElementDataFile must be its last field", name)
		}
	}
	return h.integers("DimSize", h.integers("NDims", 1, 1, 1, maxAxes)[0], 1, 1, dtype.MaxValues)
}

func (h *header) valueType() dtype.Type {
	name := h.text("ElementType")
	t, known := elementTypes[strings.TrimSuffix(strings.TrimPrefix(strings.ToUpper(name), "MET_"), "_ARRAY")]
	if !known {
		h.failf("ElementType %.40q is not supported: voxels must be integers or floats", name)
	}
	t.BigEndian = h.flag(false, "BinaryDataByteOrderMSB", "ElementByteOrderMSB") && t.Size > 1
	return t
}
