// Package dicomtest writes small CT series as DICOM files, for tests.
package dicomtest

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Patient is the patient's name in every file.
const Patient = "Withheld^Surname"

// A Series has a file for each of its positions. Coordinates are LPS millimetres.
type Series struct {
	Number        int
	Description   string
	Localizer     bool
	Columns, Rows int
	Across, Down  [3]float64   // from a pixel to the next column's, and to the next row's
	Positions     [][3]float64 // of each slice's first pixel
	// Value gives the intensity at a point, which is stored rounded.
	Value func(at [3]float64) float64
}

// Write stores the files in dir, making missing folders, and returns dir.
func (s Series) Write(t testing.TB, dir string) string {
	t.Helper()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for i := range s.Positions {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("IM%d_%d", s.Number, i)), s.Encode(i), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Encode returns one slice's file, in explicit little-endian encoding.
func (s Series) Encode(slice int) []byte {
	le := binary.LittleEndian
	file := append(make([]byte, 128), "DICM"...)
	put := func(group, element uint16, kind, value string) {
		if len(value)%2 == 1 {
			value += map[bool]string{true: "\x00", false: " "}[kind == "UI"]
		}
		if file = append(le.AppendUint16(le.AppendUint16(file, group), element), kind...); kind == "OW" {
			file = le.AppendUint32(append(file, 0, 0), uint32(len(value)))
		} else {
			file = le.AppendUint16(file, uint16(len(value)))
		}
		file = append(file, value...)
	}
	short := func(element uint16, v int) { put(0x28, element, "US", string(le.AppendUint16(nil, uint16(v)))) }
	decimals := func(values ...float64) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.7f", values), "[]"), " ", `\`)
	}
	length := func(v [3]float64) float64 { return math.Hypot(math.Hypot(v[0], v[1]), v[2]) }
	a, d, first := length(s.Across), length(s.Down), s.Positions[slice]

	put(2, 0x10, "UI", "1.2.840.10008.1.2.1")
	put(8, 8, "CS", `ORIGINAL\PRIMARY\`+map[bool]string{true: "LOCALIZER", false: "AXIAL"}[s.Localizer])
	put(8, 0x16, "UI", "1.2.840.10008.5.1.4.1.1.2")
	put(8, 0x18, "UI", fmt.Sprintf("2.25.%d.%d", s.Number, slice))
	put(8, 0x60, "CS", "CT")
	put(8, 0x103e, "LO", s.Description)
	put(0x10, 0x10, "PN", Patient)
	put(0x20, 0x0e, "UI", fmt.Sprintf("2.25.%d", s.Number))
	put(0x20, 0x11, "IS", fmt.Sprint(s.Number))
	put(0x20, 0x13, "IS", fmt.Sprint(slice+1))
	put(0x20, 0x32, "DS", decimals(first[:]...))
	put(0x20, 0x37, "DS", decimals(s.Across[0]/a, s.Across[1]/a, s.Across[2]/a, s.Down[0]/d, s.Down[1]/d, s.Down[2]/d))
	short(2, 1)
	put(0x28, 4, "CS", "MONOCHROME2")
	short(0x10, s.Rows)
	short(0x11, s.Columns)
	put(0x28, 0x30, "DS", decimals(d, a))
	short(0x100, 16)
	short(0x101, 16)
	short(0x102, 15)
	short(0x103, 1)
	intercept := -1000 - float64(slice) // each slice has a scale of its own
	put(0x28, 0x1052, "DS", decimals(intercept))
	put(0x28, 0x1053, "DS", "1")
	var pixels []byte
	for i := range s.Rows * s.Columns {
		at := first
		for axis := range at {
			at[axis] += float64(i%s.Columns)*s.Across[axis] + float64(i/s.Columns)*s.Down[axis]
		}
		pixels = le.AppendUint16(pixels, uint16(int16(math.Round(s.Value(at))-intercept)))
	}
	put(0x7fe0, 0x10, "OW", string(pixels))
	return file
}
