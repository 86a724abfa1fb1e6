package dicom

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPrivateSequenceOfUnknownTypeIsPassedOver(t *testing.T) {
	const open = "\xff\xff\xff\xff"
	h, err := readHeader(strings.NewReader(strings.Repeat("\x00", markAt) + "DICM" +
		"\x02\x00\x10\x00UI\x14\x001.2.840.10008.1.2.1\x00" +
		"\x09\x00\x01\x10UN\x00\x00" + open + "\xfe\xff\x00\xe0" + open +
		"\x20\x00\x11\x00\x02\x00\x00\x009 " + // with no type
		"\xfe\xff\x0d\xe0\x00\x00\x00\x00\xfe\xff\xdd\xe0\x00\x00\x00\x00" +
		"\x20\x00\x11\x00IS\x02\x004 "))
	require.NoError(t, err)
	assert.Equal(t, 4, h.integer(seriesNumber))
}

func FuzzSeries(f *testing.F) {
	for _, name := range []string{"itk", "implicit", "big"} {
		var seeds [2][]byte
		for i, file := range []string{"/0.dcm", "/1.dcm"} {
			var err error
			seeds[i], err = os.ReadFile("../../testdata/dicom/" + name + file)
			require.NoError(f, err)
		}
		f.Add(seeds[0], seeds[1], []byte{})
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		var all *series
		for _, file := range [][]byte{a, b, c} {
			h, _ := readHeader(bytes.NewReader(file))
			if s := seriesOf("", h); s != nil && all == nil {
				all = s
			} else if s != nil && all.fits(s) {
				all.slices = append(all.slices, s.slices...)
			}
		}
		if all == nil || len(all.slices) < 2 {
			return
		}
		if k, err := all.stack(); err == nil && k.layers < 1<<16 {
			require.Len(t, k.spread(make([]float32, len(all.slices))), k.layers)
		}
	})
}
