package pathfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fiducialHeader(version, system string) string {
	return "# Markups fiducial file version = " + version + "\n# CoordinateSystem = " + system +
		"\n# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
}

// Each of fiducialLists holds twoPaths[0].
var fiducialLists = []string{
	"# Fiducial List file a.fcsv\n# version = 2\n# color = 0.4,1,1\n# columns = label,x,y,z,sel,vis\nby the wall,1.5,-2,3,1,1\nF2,0,5,6.25,1,0\n",
	fiducialHeader("4.10", "0") + "vtkMRMLMarkupsFiducialNode_0,1.5,-2,3,0,0,0,1,1,1,0,F-1,,vtkMRMLScalarVolumeNode1\nvtkMRMLMarkupsFiducialNode_1,0,5,6.25,0,0,0,1,1,1,0,F-2,,\n",
	fiducialHeader("4.10", "1") + "0,-1.5,2,3,0,0,0,1,1,1,0,\"a, \"\"b\"\"\",,\n0,0,-5,6.25,0,0,0,1,1,1,0,5\" in,see #1,\n",
	fiducialHeader("4.11", "RAS") + "1,1.5,-2,3,0,0,0,1,1,1,0,F #1,,\n#2,9,9,9,0,0,0,1,1,1,0,F-2,,\n3,0,5,6.25,0,0,0,1,1,1,0,F-3,,\n",
	fiducialHeader("5.6", "LPS") + "1,-1.5,2,3,0,0,0,1,1,1,0,F-1,,,2,0\r\n2,0,0,0,0,0,0,1,1,1,0,never placed,,,0,0\r\n3,0,-5,6.25,0,0,0,1,1,1,0,F-3,,,2,0\r\n",
	"# Markups fiducial file version = 5.2,,,\n# CoordinateSystem = LPS,,,\n# columns = id,x,y,z\n1,-1.5,2,3\n2,0,-5,6.25\n",
}

func TestFiducialsOfEverySlicer(t *testing.T) {
	for _, text := range append(fiducialLists, "1,1.5,-2,3,1,1\n2,0,5,6.25,1,1\n") {
		paths, warnings, err := decoded(".fcsv", []byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, twoPaths[:1], paths, text)
		assert.Empty(t, warnings, text)
	}
	for _, text := range fiducialLists {
		points, err := readPointsText(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, twoPaths[0], points, "under another name: %s", text)
	}
	paths, err := readText(t, "p.fcsv", fiducialHeader("5.6", "LPS"))
	require.NoError(t, err)
	assert.Empty(t, paths)
}

func TestBadFiducials(t *testing.T) {
	for text, want := range map[string]string{
		fiducialHeader("4.4", "2"):                        "line 2: the coordinate system is 2, which is IJK; save the points in RAS or LPS",
		fiducialHeader("4.11", "IJK"):                     `line 2: the coordinate system is "IJK"`,
		fiducialHeader("4.11", "LPS") + "1,2,,4,0,0,0,1":  `line 4: y is ""`,
		fiducialHeader("4.11", "LPS") + "1,2,3,4\n2,2,3":  "line 5: the header has 14 columns, but this row has 3: z is missing",
		"# Markups fiducial file version = 4.11\n1,2,3,4": "line 2: no comment above it names the frame; add # CoordinateSystem = LPS",
	} {
		_, err := readText(t, "p.fcsv", text)
		assert.ErrorContains(t, err, "p.fcsv: "+want)
	}
}
