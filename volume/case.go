package volume

// A Case is one scan made ready for tracking. Every array is C-ordered and has Shape.
type Case struct {
	Name   string // identifies the case in messages and reports; ReadCase sets it to the file's path
	Shape  Shape  // of every array
	Affine Affine // where the voxels lie in the patient

	Image []float32 // the scan; from 0 to 1 if Clew prepared it
	Wall  []float32 // high on the tube's wall
	Seg   []bool    // the tube's mask

	// GeodesicStart and GeodesicEnd hold the distance in millimetres from each end through the mask,
	// and -Inf outside it.
	GeodesicStart, GeodesicEnd []float32

	Peaks      []Voxel // maxima of the distance from the mask's boundary
	Start, End Voxel   // the tube's ends, in one piece of the mask
	// EndOffsets say where in their voxels the start and the end lie, each within half a voxel of its centre.
	EndOffsets [2]Point

	Centerline []Point // the true centreline from Start to End, or nil
	TruePath   []bool  // the true centreline drawn as voxels, or nil
	Lumen      []bool  // the true lumen, or nil if that is Seg or is not known

	// Arrays holds any other volumes by name, which a policy can take as channels. In a file they are the other arrays
	// that have the image's shape.
	Arrays map[string][]float32

	Preparation Preparation // how the case was made, as far as that is known
	// MaskVoxelMM is the longest side of a voxel of the mask that Seg was resampled from, or 0 if it was not.
	// Steps of that size in Seg's outline are not the tube's.
	MaskVoxelMM float64
	Repairs     []Repair // what was added to that mask, and dropped from it
	Detail      *Detail  // or nil
}

// Ends returns the exact positions of the start and the end.
func (c *Case) Ends() (start, end Point) {
	start, end = c.Start.Point(), c.End.Point()
	for axis := range start {
		start[axis], end[axis] = start[axis]+c.EndOffsets[0][axis], end[axis]+c.EndOffsets[1][axis]
	}
	return start, end
}

// Preparation records how a case was made from its scan. A field is zero where that is unknown.
type Preparation struct {
	SpacingMM  float64    `json:"spacing_mm,omitempty"`  // the side of a voxel
	Window     [2]float64 `json:"window,omitzero"`       // the intensities that Image holds as 0 and 1
	WallFilter WallFilter `json:"wall_filter,omitempty"` // what made Wall from Image
	WallRange  [2]float64 `json:"wall_range,omitzero"`   // the filter's responses to Image that Wall holds as 0 and 1
}

// A WallFilter is a way to make a wall map from an image.
type WallFilter string

// The wall filters.
const (
	WallDark   WallFilter = "dark"   // a ridge darker than both its sides
	WallBright WallFilter = "bright" // a ridge brighter than both its sides
	WallEdge   WallFilter = "edge"   // the length of the gradient, for a tube with no visible wall
)

// A floatArray is one of a case's volumes under its name in a file.
type floatArray struct {
	name     string
	data     *[]float32
	geodesic bool
}

func (c *Case) floatArrays() []floatArray {
	return []floatArray{
		{"image", &c.Image, false},
		{"wall_map", &c.Wall, false},
		{"gdt_start", &c.GeodesicStart, true},
		{"gdt_end", &c.GeodesicEnd, true},
	}
}

// A maskArray is one of a case's masks under its name in a file.
type maskArray struct {
	name     string
	data     *[]bool
	optional bool
}

func (c *Case) maskArrays() []maskArray {
	return []maskArray{{"seg", &c.Seg, false}, {"gt_path_vol", &c.TruePath, true}, {"lumen", &c.Lumen, true}}
}

// A record is a part of a case that a file holds as JSON.
type record struct {
	name, jsonType string
	value          any // a pointer
	isEmpty        bool
}

func (c *Case) records() []record {
	return []record{
		{"preparation", "object", &c.Preparation, c.Preparation == Preparation{}},
		{"repairs", "list", &c.Repairs, len(c.Repairs) == 0},
	}
}
