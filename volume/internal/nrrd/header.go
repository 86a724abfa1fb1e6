package nrrd

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
)

const (
	maxHeaderBytes = 1 << 24
	maxAxes        = 16 // the format's limit
)

var magicLine = regexp.MustCompile(`^NRRD(000[1-5]|00\.01)$`)

// typeNames lists the format's names for each type.
var typeNames = map[dtype.Type]string{
	{Kind: 'i', Size: 1}: "signed char,int8,int8_t",
	{Kind: 'u', Size: 1}: "uchar,unsigned char,uint8,uint8_t",
	{Kind: 'i', Size: 2}: "short,short int,signed short,signed short int,int16,int16_t",
	{Kind: 'u', Size: 2}: "ushort,unsigned short,unsigned short int,uint16,uint16_t",
	{Kind: 'i', Size: 4}: "int,signed int,int32,int32_t",
	{Kind: 'u', Size: 4}: "uint,unsigned int,uint32,uint32_t",
	{Kind: 'i', Size: 8}: "longlong,long long,long long int,signed long long,signed long long int,int64,int64_t",
	{Kind: 'u', Size: 8}: "ulonglong,unsigned long long,unsigned long long int,uint64,uint64_t",
	{Kind: 'f', Size: 4}: "float",
	{Kind: 'f', Size: 8}: "double",
}

type header struct {
	fields map[string]string // the format's own, by fieldKey
	pairs  map[string]string // the writer's key:=value lines
	size   int64             // in bytes, with the blank line that ends it
}

// fieldKey folds the spellings of a field's name: "data file" is also "datafile", in either case.
func fieldKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }

func (h *header) field(name string) string { return h.fields[fieldKey(name)] }

func readHeader(file io.Reader) (*header, error) {
	h := &header{fields: map[string]string{}, pairs: map[string]string{}}
	r := bufio.NewReader(io.LimitReader(file, maxHeaderBytes))
	for number := 1; ; number++ {
		line, err := r.ReadString('\n')
		if err != nil && err != io.EOF {
			return nil, err
		}
		if h.size += int64(len(line)); h.size == maxHeaderBytes {
			return nil, fmt.Errorf("its header is longer than the limit of %d bytes", maxHeaderBytes)
		}
		line = strings.TrimRight(line, "\r\n")
		name, value, found := strings.Cut(line, ":")
		key, pairValue, isPair := strings.Cut(line, ":=")
		switch {
		case number == 1:
			if !magicLine.MatchString(line) {
				return nil, fmt.Errorf("it begins with %.12q, and only NRRD0001 to NRRD0005 are supported", line)
			}
		case line == "" && err == io.EOF && h.field("data file") == "":
			return nil, fmt.Errorf("the file is cut short: it ends in its header, after %d bytes", h.size)
		case line == "":
			return h, nil
		case line[0] == '#':
		case isPair && !strings.Contains(key, ": "):
			h.pairs[key] = unescape.Replace(pairValue)
		case !found && err == io.EOF:
			return nil, fmt.Errorf("the file is cut short: it ends in its header, after %d bytes", h.size)
		case !found:
			return nil, fmt.Errorf("line %d of its header, %.40q, is not of the form 'field: value'", number, line)
		case h.field(name) != "":
			return nil, fmt.Errorf("its header gives %.40q twice", name)
		default:
			h.fields[fieldKey(name)] = strings.TrimSpace(value)
			if fieldKey(name) == "datafile" && severalFiles.MatchString(h.field(name)) {
				return nil, fmt.Errorf("its data is spread over several files (%.40q); save it as one .nrrd file", h.field(name))
			}
		}
	}
}

var (
	unescape     = strings.NewReplacer(`\n`, "\n", `\\`, `\`)
	severalFiles = regexp.MustCompile(`^LIST(\s+\d+)?$|%\d*d.*(\s+-?\d+){3}$`)
	// An item of a list is a vector in brackets, a quoted string or a word.
	listItem = regexp.MustCompile(`\([^)]*\)|"(?:[^"\\]|\\.)*"|\S+`)
)

// list returns the n items of a field, or nil if the field is absent.
func (h *header) list(name string, n int) ([]string, error) {
	items := listItem.FindAllString(h.field(name), n+1)
	if items != nil && len(items) != n {
		return nil, fmt.Errorf("%q should list %d items, but is %.80q", name, n, h.field(name))
	}
	return items, nil
}

// integer returns a field's value, or 0 if it is absent.
func (h *header) integer(name string, least, greatest int) (int, error) {
	text := h.field(name)
	if text == "" && least <= 0 {
		return 0, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > greatest {
		return 0, fmt.Errorf("%q is %.40q, but must be a whole number from %d to %d", name, text, least, greatest)
	}
	return n, nil
}

func (h *header) shape() ([]int, error) {
	for _, name := range []string{"dimension", "sizes", "type", "encoding"} {
		if h.field(name) == "" {
			return nil, fmt.Errorf("its header has no %q", name)
		}
	}
	axes, err := h.integer("dimension", 1, maxAxes)
	if err != nil {
		return nil, err
	}
	sizes, err := h.list("sizes", axes)
	if err != nil {
		return nil, err
	}
	shape := make([]int, axes)
	for axis := range shape {
		if shape[axis], err = strconv.Atoi(sizes[axis]); err != nil || shape[axis] < 1 {
			return nil, fmt.Errorf("the header claims a size of %.40q for axis %d", sizes[axis], axis+1)
		}
	}
	return shape, nil
}

// valueType returns the type of the voxels. Text has no byte order.
func (h *header) valueType(isText bool) (dtype.Type, error) {
	for t, names := range typeNames {
		for name := range strings.SplitSeq(names, ",") {
			if !strings.EqualFold(name, h.field("type")) {
				continue
			}
			endian := strings.ToLower(h.field("endian"))
			if t.Size > 1 && !isText && endian != "little" && endian != "big" {
				return t, fmt.Errorf(`"endian" is %.40q, but must be little or big`, endian)
			}
			t.BigEndian = t.Size > 1 && endian == "big"
			return t, nil
		}
	}
	return dtype.Type{}, fmt.Errorf("type %.40q is not supported: voxels must be integers or floats", h.field("type"))
}
