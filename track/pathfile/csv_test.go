package pathfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const twoPathsCSV = "path,x,y,z\n0,1.5,-2,3\n0,0,5,6.25\n1,7,8,-9\n"

func TestCSVText(t *testing.T) {
	assert.Equal(t, twoPathsCSV, written(t, "p.csv", twoPaths))
}

func TestCSVAsOtherProgramsSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twoPathsCSV)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"utf-16":                  utf16,
		"excel":                   "\ufeffpath,x,y,z,\r\n0,1.5,-2,3,\r\n0,0,5,6.25,\r\n,,,,\r\n1,7,8,-9,",
		"decimal commas":          "path;x;y;z\r0;1,5;-2;3\r0;0;5;6,25\r1;7;8;\u22129\r",
		"tabs and title":          "Aorta, second try\n\nPath\tX\tY\tZ\n0\t1.5\t-2\t3\n0\t0\t5\t6.25\n1\t7\t8\t-9\n",
		"numpy":                   "# path,x,y,z\n0.0e+00,1.5e+00,-2,3\n0.0,0,5,6.25\n# second\n1.0e+00,7,8,-9\n",
		"pandas index":            ",path,x,y,z\n0,0,1.5,-2,3\n1,0,0,5,6.25\n2,1,7,8,-9\n",
		"no header":               "0,1.5,-2,3\n0,0,5,6.25\n1,7,8,-9\n",
		"spaces":                  "path  x (mm) y (mm) z (mm)\n 0  1.5 -2 3 # first\n0 0 5\t6.25\n\n1 7 8 -9\n",
		"lined-up tabs":           "path\tx\ty\tz\n0\t\t1.5\t-2\t3\n0\t0\t\t5\t6.25\n1\t7\t8\t-9\n",
		"lps":                     "path,label,l,p,s\n0,F#1,-1.5,2,3\n0,b,0,-5,6.25\n1,c,-7,-8,-9\n",
		"row numbers":             "#,path,x,y,z\n1,0,1.5,-2,3\n2,0,0,5,6.25\n3,1,7,8,-9\n",
		"pandas, no names":        "0,1,2,3\n0.0,1.5,-2.0,3.0\n0.0,0.0,5.0,6.25\n1.0,7.0,8.0,-9.0\n",
		"pandas, no names, index": ",0,1,2,3\n0,0,1.5,-2,3\n1,0,0,5,6.25\n2,1,7,8,-9\n",
		"named paths":             "path,x,y,z\naorta,1.5,-2,3\niliac,7,8,-9\naorta,0,5,6.25\n",
		"other order":             "z, \"y\", x, note, path\n3, -2, 1.5, \"a, b\", 7\n-9, 8, 7, , 2\n6.25, 5, 0, , 7\n",
	} {
		paths, err := readText(t, "p.csv", text)
		assert.NoError(t, err, name)
		assert.Equal(t, twoPaths, paths, name)
	}

	paths, err := readText(t, "p.csv", "x,y,z\n1.5,-2,3\n0,5,6.25\n")
	require.NoError(t, err)
	assert.Equal(t, twoPaths[:1], paths)
}

func TestBadCSV(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "the file is empty",
		"\n# nothing\n":                         "the file has no header and no points",
		"0,1,2,7\n1,4,5,6\n":                    "line 1: the first column may number the paths or the points",
		"12.5,1,2,3\n":                          `line 1: there is no header, and the first of four columns is "12.5"`,
		"id,x,y,z\n0,1,2,3\n0,1,2,3\n1,1,2,3\n": `line 1: column "id" sorts the 3 rows into 2 sets`,
		"path,x,y,z\n0,1,2,3\nb,1,2,3\n":        `line 3: path is "b"; give every row a number`,
		"path,x,y,z,x\n":                        "line 1: two columns are named x",
		"title\npath,x,y,z\n\n0,1,2\n":          "line 4: the header has 4 columns, but this row has 3",
		"path,x,y,z\n0,1,5,2,5,3,5\n":           "line 2: the header has 4 columns, but this row has 7",
		"path,x,y,z\n0,1,NaN,3\n":               `line 2: y is "NaN"`,
		"path,x,y,z\n0,1,2,\n":                  "line 2: the header has 4 columns, but this row has 3",
		"path;x;y;z\n0;1.00,5;2;3\n":            `line 2: x is "1.00,5"`,
		"path,x,y,z\n0.5,1,2,3\n":               `line 2: path is "0.5", not a whole number`,
		"path,x,y,z\n0,1,2,3\n0,\"1,2,3":        "line 3: a quotation mark is unpaired",
	} {
		_, err := readText(t, "p.csv", text)
		assert.ErrorContains(t, err, "p.csv: "+want, text)
	}
}
