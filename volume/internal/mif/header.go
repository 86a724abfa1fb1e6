package mif

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clew/clew/internal/files/dtype"
)

// Magic begins every header.
const Magic = "mrtrix image"

const maxHeaderBytes, maxAxes = 16 << 20, 16

// A header has the text of each key, with that of a repeated one on several lines.
type header map[string]string

func readHeader(r io.Reader) (header, error) {
	lines, values := bufio.NewScanner(io.LimitReader(r, maxHeaderBytes)), map[string][]string{}
	lines.Buffer(nil, maxHeaderBytes)
	for lines.Scan() && strings.TrimSpace(lines.Text()) != "END" {
		line, _, _ := strings.Cut(lines.Text(), "#")
		if key, value, found := strings.Cut(line, ":"); found {
			key = strings.ToLower(strings.TrimSpace(key))
			values[key] = append(values[key], strings.TrimSpace(value))
		}
	}
	// That of a .mih file may just stop.
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("its header is damaged or cut short: %w", err)
	}
	h := header{}
	for key, all := range values {
		h[key] = strings.Join(all, "\n")
	}
	for _, key := range []string{"dim", "vox", "layout", "datatype", "file"} {
		if h[key] == "" {
			return nil, fmt.Errorf("its header has no %q, so it is damaged or cut short", key)
		}
	}
	return h, nil
}

// numbers returns those of a key, which may be NaN.
func (h header) numbers(key string) (numbers []float64, err error) {
	for field := range strings.FieldsFuncSeq(h[key], func(r rune) bool { return r == ',' || r == '\n' }) {
		x, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(field), "+"), 64)
		if strings.EqualFold(strings.TrimSpace(field), "-nan") {
			x, err = math.NaN(), nil
		}
		if err != nil {
			return nil, fmt.Errorf("its %s holds %.40q, which is no number", key, field)
		}
		numbers = append(numbers, x)
	}
	return numbers, nil
}

// A storedAxis is one of the image's, in the order of the file.
type storedAxis struct {
	number, size int // as MRtrix lists it
	backward     bool
}

// axes returns them all, the fastest first. There are at least three.
func (h header) axes() (axes []storedAxis, err error) {
	sizes, sizesErr := h.numbers("dim")
	ranks, ranksErr := h.numbers("layout")
	if err := cmp.Or(sizesErr, ranksErr); err != nil {
		return nil, err
	}
	if len(sizes) > maxAxes || len(ranks) != len(sizes) || len(sizes) == 0 {
		return nil, fmt.Errorf("its dim has %d axes and its layout %d, but both need the same, from 1 to %d", len(sizes), len(ranks), maxAxes)
	}
	for i, size := range sizes {
		if !(size >= 1 && size <= math.MaxInt32) || size != math.Floor(size) {
			return nil, fmt.Errorf("its dim holds %v, which is no size", size)
		}
		if slices.ContainsFunc(ranks[:i], func(rank float64) bool { return math.Abs(rank) == math.Abs(ranks[i]) }) || math.IsNaN(ranks[i]) {
			return nil, fmt.Errorf("its layout %.60q gives two axes one place", h["layout"])
		}
		axes = append(axes, storedAxis{i, int(size), math.Signbit(ranks[i])})
	}
	slices.SortFunc(axes, func(a, b storedAxis) int { return cmp.Compare(math.Abs(ranks[a.number]), math.Abs(ranks[b.number])) })
	for len(axes) < 3 {
		axes = append(axes, storedAxis{number: len(axes), size: 1})
	}
	return axes, nil
}

// affine places the spatial axes as they are stored. With no transform, the image is centred.
func (h header) affine(spatial []storedAxis) (affine [4][4]float64, warnings []string, err error) {
	sides, sidesErr := h.numbers("vox")
	rows, rowsErr := h.numbers("transform")
	if err := cmp.Or(sidesErr, rowsErr); err != nil {
		return affine, nil, err
	}
	sides = append(sides, 1, 1, 1)
	if len(rows) == 0 {
		rows, warnings = []float64{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, []string{"it has no transform, so it is centred on the origin"}
		for _, a := range spatial {
			rows[4*a.number+3] = -sides[a.number] * float64(a.size-1) / 2
		}
	}
	if len(rows) != 12 && len(rows) != 16 {
		return affine, nil, fmt.Errorf("its transform has %d numbers, and not three rows of four", len(rows))
	}
	for row := range 3 {
		affine[row][3] = rows[4*row+3]
		for column, a := range spatial {
			step := rows[4*row+a.number] * sides[a.number]
			if a.backward {
				step, affine[row][3] = -step, affine[row][3]+step*float64(a.size-1)
			}
			affine[row][column] = step + 0 // adding zero turns -0 into 0
		}
	}
	affine[3][3] = 1
	return affine, warnings, nil
}

var typeName = regexp.MustCompile(`^(?:(int|uint)(8|16|32|64)|(float)(32|64))(le|be)?$`)

// valueType returns the zero Type for single bits.
func (h header) valueType() (t dtype.Type, err error) {
	name := strings.ToLower(h["datatype"])
	if parts := typeName.FindStringSubmatch(name); parts != nil {
		bits, _ := strconv.Atoi(parts[2] + parts[4])
		return dtype.Type{Kind: name[0], Size: bits / 8, BigEndian: parts[5] == "be"}, nil
	}
	if name != "bit" {
		err = fmt.Errorf("its datatype %.40q is not one of real numbers", h["datatype"])
	}
	return t, err
}

// place returns the name of the data's file, or "." for the header's own, and where in it they begin.
func (h header) place() (name string, offset int64, err error) {
	name = h["file"]
	if strings.Contains(name, "\n") {
		return "", 0, errors.New("its data lie in several files; mrconvert makes one .mif of them")
	}
	if space := strings.LastIndexByte(name, ' '); space > 0 {
		if n, err := strconv.ParseInt(name[space+1:], 10, 64); err == nil {
			name, offset = strings.TrimSpace(name[:space]), n
		}
	}
	if offset < 0 || name == "." && (offset == 0 || offset > maxHeaderBytes) {
		err = fmt.Errorf("its header claims that the voxels start at byte %d", offset)
	}
	return name, offset, err
}
