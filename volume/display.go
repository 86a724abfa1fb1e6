package volume

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
)

// The layout of a picture, in pixels.
const panelSide, panelGap = 240, 6

// A picture's palette holds greys from black up to white, and then the colour of a mask's outline.
const whiteIndex, outlineIndex = 254, 255

// PNG draws the axial, coronal and sagittal slices through the middle of the volume, for a notebook.
// If Data holds several arrays, each of the first four gets a row. A volume with none gives a blank picture.
func (v *Volume) PNG() []byte {
	if v == nil {
		v = &Volume{}
	}
	var rows []displayRow
	for data := v.Data; len(rows) < 4 && fillsShape(len(data), v.Shape); data = data[v.Shape.Len():] {
		rows = append(rows, displayRow{values: data})
	}
	return newSlicer(v.Shape, v.Affine, middleVoxel(v.Shape)).draw(rows)
}

// PNG draws axial, coronal and sagittal slices for a notebook: the image with the mask outlined, and below it the
// wall map. They pass through the voxel of the mask that is nearest the middle. A missing array is left out.
func (c *Case) PNG() []byte {
	if c == nil {
		c = &Case{}
	}
	var mask []bool
	through := middleVoxel(c.Shape)
	if fillsShape(len(c.Seg), c.Shape) {
		mask = c.Seg[:c.Shape.Len()]
		through = nearestInMask(mask, c.Shape, through)
	}
	rows := slices.DeleteFunc([]displayRow{{c.Image, mask}, {c.Wall, nil}}, func(r displayRow) bool {
		return !fillsShape(len(r.values), c.Shape)
	})
	return newSlicer(c.Shape, c.Affine, through).draw(rows)
}

// fillsShape reports whether n values are enough for an array. It divides, since the shape's product may overflow.
func fillsShape(n int, s Shape) bool { return min(s[0], s[1], s[2]) > 0 && n/s[0]/s[1]/s[2] > 0 }

func middleVoxel(s Shape) Voxel { return Voxel{s[0] / 2, s[1] / 2, s[2] / 2} }

// nearestInMask returns the mask's voxel that is nearest to target, or target if the mask is empty.
func nearestInMask(mask []bool, s Shape, target Voxel) Voxel {
	nearest, least := target, math.MaxInt
	for i, inside := range mask {
		if inside {
			v := s.Voxel(i)
			z, y, x := v[0]-target[0], v[1]-target[1], v[2]-target[2]
			if squared := z*z + y*y + x*x; squared < least {
				nearest, least = v, squared
			}
		}
	}
	return nearest
}

// A displayRow is an array to be drawn as three slices.
type displayRow struct {
	values []float32
	mask   []bool // to outline, or nil
}

// A slicer maps pixels to voxels. Its slices follow the array's axes, with no resampling, and are turned as
// a radiologist sees them: the patient's right on the left, and the front or the head at the top.
type slicer struct {
	shape   Shape
	through Voxel
	// For each of the R, A and S directions: the nearest array axis, and the signed voxels along it per pixel.
	axis           [3]int
	voxelsPerPixel [3]float64
}

// panelDirections are the directions, among R, A and S, that point left and up in each panel.
var panelDirections = [3][2]int{{0, 1}, {0, 2}, {1, 2}}

func newSlicer(shape Shape, a Affine, through Voxel) slicer {
	spacingMM := a.SpacingMM()
	if product := spacingMM[0] * spacingMM[1] * spacingMM[2]; !(product > 0) || math.IsInf(product, 0) {
		return newSlicer(shape, Identity(), through)
	}
	s := slicer{shape: shape, through: through}
	cosine := func(direction, axis int) float64 { return a[direction][2-axis] / spacingMM[axis] }
	best := -1.0
	for _, axes := range [][3]int{{2, 1, 0}, {2, 0, 1}, {1, 2, 0}, {1, 0, 2}, {0, 2, 1}, {0, 1, 2}} {
		if fit := math.Abs(cosine(0, axes[0])) + math.Abs(cosine(1, axes[1])) + math.Abs(cosine(2, axes[2])); fit > best {
			s.axis, best = axes, fit
		}
	}
	longestMM := max(float64(shape[0])*spacingMM[0], float64(shape[1])*spacingMM[1], float64(shape[2])*spacingMM[2])
	for direction, axis := range s.axis {
		s.voxelsPerPixel[direction] = math.Copysign(longestMM/panelSide/spacingMM[axis], cosine(direction, axis))
	}
	return s
}

// index returns the position in the array of the voxel at a pixel of a panel, or -1 outside the array.
func (s slicer) index(panel, x, y int) int {
	p := s.through.Point()
	for i, pixel := range [2]int{x, y} {
		direction := panelDirections[panel][i]
		axis := s.axis[direction]
		p[axis] = float64(s.shape[axis]-1)/2 + (panelSide/2-0.5-float64(pixel))*s.voxelsPerPixel[direction]
	}
	if v := p.Voxel(); s.shape.Contains(v) {
		return s.shape.Index(v)
	}
	return -1
}

// eachPixel visits the pixels of a row's panels that show a voxel.
func (s slicer) eachPixel(visit func(panel, x, y, index int)) {
	for panel := range panelDirections {
		for pixel := range panelSide * panelSide {
			x, y := pixel%panelSide, pixel/panelSide
			if i := s.index(panel, x, y); i >= 0 {
				visit(panel, x, y, i)
			}
		}
	}
}

// window returns the values to draw as black and white. They are percentiles of what is shown, so that a few
// extreme voxels do not flatten the rest, unless those voxels are all there is to see.
func (s slicer) window(values []float32) (black, white float64) {
	var shown []float64
	s.eachPixel(func(_, _, _, i int) {
		if x := float64(values[i]); !math.IsNaN(x) && !math.IsInf(x, 0) {
			shown = append(shown, x)
		}
	})
	slices.Sort(shown)
	for _, tail := range []int{len(shown) / 200, 0} {
		if last := len(shown) - 1 - tail; last > tail && shown[last] > shown[tail] {
			return shown[tail], shown[last]
		}
	}
	return 0, 1
}

func (s slicer) draw(rows []displayRow) []byte {
	const pitch = panelSide + panelGap
	palette := make(color.Palette, outlineIndex+1)
	for i := range whiteIndex + 1 {
		palette[i] = color.Gray{Y: uint8(i * 255 / whiteIndex)}
	}
	palette[outlineIndex] = color.RGBA{R: 250, G: 104, B: 20, A: 255}
	img := image.NewPaletted(image.Rect(0, 0, 3*pitch-panelGap, max(len(rows)*pitch-panelGap, 1)), palette)
	for i := range img.Pix {
		img.Pix[i] = whiteIndex
	}

	for r, row := range rows {
		black, white := s.window(row.values)
		s.eachPixel(func(panel, x, y, i int) {
			outside := func(x, y int) bool {
				neighbour := s.index(panel, x, y)
				return neighbour < 0 || !row.mask[neighbour]
			}
			var shade uint8 // NaN stays black
			if row.mask != nil && row.mask[i] && (outside(x-1, y) || outside(x+1, y) || outside(x, y-1) || outside(x, y+1)) {
				shade = outlineIndex
			} else if grey := (float64(row.values[i]) - black) / (white - black); grey > 0 {
				shade = uint8(math.Round(whiteIndex * min(grey, 1)))
			}
			img.SetColorIndex(panel*pitch+x, r*pitch+y, shade)
		})
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, img) // only an empty image or a failing writer is an error
	return encoded.Bytes()
}
