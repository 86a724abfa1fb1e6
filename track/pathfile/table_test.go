package pathfile

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/clew/clew/internal/testkit/fixture"
	"github.com/clew/clew/volume"
)

// Each of savedTables holds twoPaths[0].
var savedTables = map[string]string{
	"pandas":                 "0,1,2\n1.5,-2.0,3.0\n0.0,5.0,6.25\n",
	"pandas, index":          ",0,1,2\n0,1.5,-2,3\n1,0,5,6.25\n",
	"pandas, tabs and index": "\t0\t1\t2\n0\t1.5\t-2.0\t3.0\n1\t0.0\t5.0\t6.25\n",
	"pandas, German":         "0;1;2\n1,5;-2,0;3,0\n0,0;5,0;6,25\n",
	"pandas, saved twice":    ",Unnamed: 0,x,y,z\n0,0,1.5,-2,3\n1,1,0,5,6.25\n",
	"R":                      `"","V1","V2","V3"` + "\n\"1\",1.5,-2,3\n\"2\",0,5,6.25\n",
	"R, write.csv2":          `"";"x..mm.";"y..mm.";"z..mm."` + "\n\"1\";1,5;-2;3\n\"2\";0;5;6,25\n",
	"R, write.table":         `"x" "y" "z"` + "\n\"1\" 1.5 -2 3\n\"2\" 0 5 6.25\n",
	"R, a matrix":            `"V1" "V2" "V3"` + "\n\"1\" 1.5 -2 3\n\"2\" 0 5 6.25\n",
	"MATLAB, writetable":     "Var1,Var2,Var3\n1.5,-2,3\n0,5,6.25\n",
	"MATLAB, save":           "   1.5000000e+00  -2.0000000e+00   3.0000000e+00\n   0.0000000e+00   5.0000000e+00   6.2500000e+00\n",
	"ParaView":               `"Radius","Points:0","Points:1","Points:2"` + "\n2,1.5,-2,3\n2,0,5,6.25\n",
	"VMTK":                   "X Y Z MaximumInscribedSphereRadius Curvature\n1.5 -2 3 4 0.1\n0 5 6.25 4 0.2\n",
	"Slicer":                 "label,r,a,s,defined,description\nF-1,1.5,-2,3,1,\nF-2,,,,0,\nF-3,0,5,6.25,1,\n",
	"Excel, sep":             "sep=;\n1,5;-2;3\n0;5;6,25\n",
	"Excel, from column B":   ",1.5,-2,3\n,0,5,6.25\n",
	"Excel, line breaks":     "\"x\n(mm)\",y,z,Bemerkung\n1.5,-2,3,\"eng,\n\n4,5,6\"\n0,5,6.25,gepr\xFCft\n",
	"Google Sheets, German":  "x,y,z\n\"1,500\",-2,3\n0,5,\"6,25\"\n",
	"long names":             "Position X,pos_y,Z coordinate [mm]\n1.5,-2,3\n0,5,6.25\n",
	"units":                  "label,x,y,z\n,mm,(mm),[mm]\na,1.5,-2,3\nb,0,5,6.25\n",
	"code fence":             "```csv\n1.5,-2,3\n0,5,6.25\n```\n",

	"label and remarks":      "label,x,y,z,remarks\nroot,1.5,-2,3,5\" down\ntip,0,5,6.25\n",
	"remarks with no name":   "x,y,z\n1.5,-2,3\n0,5,6.25,narrow, see above\n",
	"no header, label":       "by the wall\t1.5\t-2\t3\ntip\t0\t5\t6.25\tnarrow\n",
	"no header, remarks":     "1.5 -2 3 by the wall\n0 5 6.25\n",
	"labels with #":          "label,x,y,z\n#1,1.5,-2,3\n# colour = 0.4,1,1\n#2,0,5,6.25\n",
	"labels with other mark": "# label;x;y;z\n%1;1,5;-2;3\n\"# 2\";0;5;6,25\n",
	"labels with # inside":   "point #,x,y,z\nF #1,1.5,-2,3\nF # 2,0,5,6.25\n",
	"labels with #, spaces":  "label x y z\n#1 1.5 -2 3\n# 9 9 9\nb 0 5 6.25\n",
	"no header, later #":     "a,1.5,-2,3\n#2,0,5,6.25\n",
	"rows commented out":     "#9,9,9\n1.5,-2,3\n#9,9,9\n# 9,9,9\n0,5,6.25\n",

	"LPS, as Slicer says it": "# CoordinateSystem = LPS\nx,y,z\n-1.5,2,3\n0,-5,6.25\n",
	"LPS alone":              "# lps\n-1.5 2 3\n0 -5 6.25\n",
	"LPS in a sentence":      "x,y,z\n% Exported from Slicer, in LPS\n-1.5,2,3\n0,-5,6.25\n",
	"LPS in NumPy's header":  "# x y z (LPS, mm)\n-1.5 2 3\n0 -5 6.25\n",
	"LPS spelled out":        "space: left-posterior-superior\nx,y,z\n-1.5,2,3\n0,-5,6.25\n",
	"LPS in the names":       "x_lps,y_lps,z_lps\n-1.5,2,3\n0,-5,6.25\n",
	"LPS after a row":        "-1.5 2 3 # LPS\n0 -5 6.25\n",
	"LPS overruled":          "# CoordinateSystem = RAS\n# converted from LPS\n1.5,-2,3\n0,5,6.25\n",
	"LPS overruled by names": "# LPS-treated mouse\nr,a,s\n1.5,-2,3\n0,5,6.25\n",
	"a quote in a comment":   "# he said, \"stop\n1.5,-2,3\n# here\"\n0,5,6.25\n",
	"lps inside a word":      "# this helps\n1.5,-2,3\n0,5,6.25\n",
}

func TestTablesAsTheyAreSaved(t *testing.T) {
	for name, text := range savedTables {
		paths, err := readText(t, "p.txt", text)
		assert.NoError(t, err, name)
		assert.Equal(t, twoPaths[:1], paths, name)
		points, err := readPointsText(t, text)
		assert.NoError(t, err, name)
		assert.Equal(t, twoPaths[0], points, name)
	}
}

func TestAmbiguousTablesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"0,1,2\n3,4,5\n":                         `line 1: "0,1,2" may be a point, or the column numbers that pandas writes; put a header`,
		"0 1 2\n":                                `line 1: "0 1 2" may be a point`,
		"label,x,y,z\n# F-1,1,2,3\n":             `line 2: "# F-1" may start a comment or label a point; delete the line, or put`,
		"#1,1,2,3\n#2,4,5,6\n":                   `line 1: "#1" may start a comment or label a point; add a header`,
		"#1,1,2,3\nb,4,5,6\n":                    `line 1: "#1" may start a comment or label a point; add a header`,
		"label,x,y,z\n#1,1,two,3\n":              `line 2: y is "two"`,
		"n/a,1,2,3\n4,5,6,7\n":                   `line 2: column 1 is "4", but in line 1 it is no number`,
		"x,y,z,note\n1,5,2,3,wall\n":             "line 2: the header has 4 columns, but this row has 5",
		"label,x,y,z\n\"a\",1,2,3,4\n":           "line 2: the header has 4 columns, but this row has 5",
		"x,y,z\ncm,cm,cm\n1,2,3\n":               `line 2: x is "cm"`,
		"x,y,z\n1,2,\"1,690\"\n":                 `line 2: z is "1,690", whose comma may mark thousands or decimals`,
		"n,x,y,z\na,1,2,3\nb,1,2,3\nTotal,2,4,6": `line 4: the row "Total" seems to sum up the others; delete it`,
		"x,y,z,note\n1,2,3,\"open\n4,5,6\n":      "line 2: a quotation mark is unpaired",
		"# from LPS to RAS\n1,2,3\n":             `line 1: "from LPS to RAS" mentions LPS, but may not mean that the points are in it; start the file with`,
		"# not in LPS\n1,2,3\n":                  `line 1: "not in LPS" mentions LPS`,
		"1,2,3\n# LPS-treated mouse\n":           `line 2: "LPS-treated mouse" mentions LPS`,
		"1,2,3\n# CoordinateSystem = LPS\n4,5,6": "line 2 says that the points are LPS, but some come before it",
		"# CoordinateSystem = RAS\nl,p,s\n1,2,3": "line 1 says that the points are RAS, but line 2 says LPS",
		"# units: cm\n1,2,3":                     `line 1: the coordinate system is "cm"`,
		"# in metres\n1,2,3":                     `line 1: the coordinate system is "metres"`,
		"# voxel indices\n1,2,3":                 `line 1: the coordinate system is "voxel indices"`,
		"# i j k\n1,2,3":                         `line 1: the coordinate system is "i j k"`,
		"# DICOM patient coordinates\n1,2,3":     `line 1: "DICOM patient coordinates" suggests LPS`,
		"x,y,z,Frame\n1,2,3,LPS\n4,5,6,RAS":      "line 2 says that the points are LPS, but line 3 says RAS",
		"# coordinates: voxels\nx,y,z\n10,20,30": `line 1: the coordinate system is "voxels"`,
	} {
		_, err := readText(t, "p.csv", text)
		assert.ErrorContains(t, err, "p.csv: "+want)
		_, err = readPointsText(t, text)
		assert.ErrorContains(t, err, "seeds.txt: "+want)
	}
}

func TestWhatWasAssumedIsSaidOnce(t *testing.T) {
	for name, want := range map[string]string{"pandas": "line 1: taking it as the column numbers", "labels with #": `line 2: taking "#1"`} {
		_, warnings, err := decoded(".csv", []byte(savedTables[name]))
		require.NoError(t, err)
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], want)
	}
}

func TestThousandsThatCanMeanNothingElse(t *testing.T) {
	for _, cell := range []string{"-1,690.5", "-1.690,5", "\u22121\u00A0690,5", "-1\u202F690,5", "-1'690.5"} {
		points, err := readPointsText(t, "x;y;z\n1;2;"+cell)
		require.NoError(t, err, cell)
		assert.Equal(t, []volume.World{{1, 2, -1690.5}}, points, cell)
	}
}

func TestAColumnThatMayPartPathsIsNotIgnored(t *testing.T) {
	read := func(name string, cells ...string) ([][]volume.World, error) {
		text := "x,y,z," + name + "\n"
		for _, cell := range cells {
			text += "1,2,3," + cell + "\n"
		}
		return readText(t, "p.csv", text)
	}
	for _, cells := range [][]string{{"0", "0", "1"}, {"7", "9", "7", "9"}, {"branch #1", "branch #1", "branch #2", "branch #2"}} {
		_, err := read("branch", cells...)
		assert.ErrorContains(t, err, `line 1: column "branch" sorts the `+strconv.Itoa(len(cells))+" rows into 2 sets")
		for name, want := range map[string]int{"path": 2, "note": 1} { // the message's two mends
			paths, err := read(name, cells...)
			require.NoError(t, err)
			assert.Len(t, paths, want)
		}
	}
	for _, cells := range [][]string{{"1", "2", "3"}, {"aorta", "aorta"}, {"start", "mid", "mid", "mid", "end"}, {"ok", "ok", "", "bad", "bad"}, {"1", "1", "1.5", "1.5"}} {
		paths, err := read("label", cells...)
		require.NoError(t, err, cells)
		assert.Len(t, paths, 1)
	}
}

func TestNoTextInALabelChangesThePoints(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("a1#%/\",;.\t\n é")), 0, 6, -1)
	checkSeeded(t, 200, func(r *rapid.T) {
		points := rapid.SliceOfN(anyPoint, 1, 4).Draw(r, "points")
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(r, "separator")
		w.Write([]string{"label", "x", "y", "z", "remarks"})
		for i, p := range points {
			row := []string{rapid.SampledFrom([]string{"", "#", "%", "F #"}).Draw(r, "mark") + strconv.Itoa(i) + text.Draw(r, "label")}
			for _, x := range p {
				row = append(row, strconv.FormatFloat(x, 'g', -1, 64))
			}
			w.Write(append(row, text.Draw(r, "remark")))
		}
		w.Flush()
		paths, _, err := decoded(".csv", file.Bytes())
		require.NoError(r, err, file.String())
		require.Equal(r, [][]volume.World{points}, paths, file.String())
	})
}

func TestTablesThatWereMisread(t *testing.T) {
	for name, same := range map[string]string{"hashlabel.csv": "clean.csv", "pandas3.csv": "clean.csv", "lps.csv": "ras.csv"} {
		want, err := ReadPoints(fixture.Path(t, "faults/tables/"+same))
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(want), 30)
		paths, err := Read(fixture.Path(t, "faults/tables/"+name))
		require.NoError(t, err)
		assert.Equal(t, [][]volume.World{want}, paths, name)
	}
}
