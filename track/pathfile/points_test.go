package pathfile

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/clew/clew/volume"
)

// Each of seedLists holds twoPaths[0].
var seedLists = []string{
	"1.5 -2 3\n0 5 6.25\n",
	"\uFEFF1.5, -2, 3\r\n\r\n0, 5, 6.25",
	"1,5;-2;3\r0;5;6,25\r",
	"1,5\t-2\t3\n0\t5\t6,25\n",
	"  1.5\u00A0\u22122   +3e0  # by the wall\n% more\n// and more\n0 5 6.25\n\x1A",
	"# seeds as x y z in mm\n1.5 -2 3\n0 5 6.25\n",
	"# z y x\n# second try\n3,-2,1.5\n6.25,5,0\n",
	"Seeds of scan 3\nsep=;\n\"X (mm)\";\"Y (mm)\";\"Z (mm)\"\n\"1,5\";-2;3\n;;\n0;5;6,25\n",
	"label,l,p,s,defined\nF-1,-1.5,2,3,1\nF-2,0,-5,6.25,1\n",
	"\tx\ty\tz\n0\t1.5\t-2\t3\n1\t0\t5\t6.25\n",
}

func readPointsText(t *testing.T, text string) ([]volume.World, error) {
	path := filepath.Join(t.TempDir(), "seeds.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return ReadPoints(path)
}

func TestPointsAsPeopleTypeThem(t *testing.T) {
	for _, text := range seedLists {
		points, err := readPointsText(t, text)
		assert.NoError(t, err, text)
		assert.Equal(t, twoPaths[0], points, text)
	}
	for _, text := range []string{"", "\uFEFF\r\n", "# none\n", "x,y,z\n"} {
		points, err := readPointsText(t, text)
		assert.NoError(t, err, text)
		assert.Empty(t, points)
	}
}

func TestAmbiguousPointsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"1 2,o 3\n4 5 6\n":          `line 1: "1 2,o 3" is neither three numbers nor a header`,
		"i,j,k\n1,2,3\n":            `line 1: the coordinate system is "i j k"`,
		"1 2\n":                     `line 1: "1 2" is neither`,
		"1 2 3\n\n4 5\n":            "line 3: line 1 has 3 columns, but this row has 2",
		"x,y,z\n#DIV/0!,2,3\n":      `line 2: x is "#DIV/0!"`,
		"1;2;3\n#N/A;2;3\n":         `line 2: x is "#N/A"`,
		"1 2 3 4\n":                 "line 1: there are 4 columns and no header",
		"1,5,2,5,3,5\n":             "line 1: there are 6 columns and no header; name x, y and z in one, or with decimal commas",
		"1.5;2;3\n1,234;2;3\n":      `line 2: x is "1,234", but earlier numbers have '.'`,
		"# in z y x order\n1 2 3\n": "line 1: this comment suggests that the columns are not x, y and z",
		"id x y z note\n1 2 3 4\n":  "line 2: the header has 5 columns, but this row has 4",
		"1 2 3\n1e300 2 3\n":        `line 2: x is "1e300", over the limit`,
		"1\x00 \x002\x00":           "this is not text",
		strings.Repeat("1", 2<<20):  "line 1 is over the limit",
	} {
		_, err := readPointsText(t, text)
		assert.ErrorContains(t, err, "seeds.txt: "+want)
	}
}

func TestEverySpellingOfATableReadsTheSame(t *testing.T) {
	checkSeeded(t, 100, func(r *rapid.T) {
		points := rapid.SliceOfN(anyPoint, 1, 5).Draw(r, "points")
		pick := func(name string, from ...string) string { return rapid.SampledFrom(from).Draw(r, name) }
		separator, end, mark := pick("separator", ",", ", ", ";", " ; ", "\t", " ", "   "), pick("end", "\n", "\r\n", "\r"), "."
		if separator[0] != ',' {
			mark = pick("mark", ".", ",")
		}
		text := strings.ReplaceAll(pick("header", "", "x|y|z", "# X|Y|Z", `"x"|"y"|"z"`), "|", separator) + end
		for _, p := range points {
			var cells []string
			for _, x := range p {
				cells = append(cells, strings.Replace(strconv.FormatFloat(x, 'g', -1, 64), ".", mark, 1))
			}
			text += pick("above", "", end, "# a note, 1 2 3"+end) + strings.Join(cells, separator) + pick("after", "", " ", " # a note") + end
		}
		if rapid.Bool().Draw(r, "utf16") {
			order := unicode.Endianness(rapid.Bool().Draw(r, "order"))
			text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		}
		got, err := readPointsText(t, text)
		require.NoError(r, err, text)
		require.Equal(r, points, got, text)
	})
}

func BenchmarkReadPoints(b *testing.B) {
	path := filepath.Join(b.TempDir(), "seeds.txt")
	require.NoError(b, os.WriteFile(path, []byte(strings.Repeat("-15.251019 7.346920 115.838177\n", 1_000_000)), 0o666))
	for b.Loop() {
		_, err := ReadPoints(path)
		require.NoError(b, err)
	}
}
