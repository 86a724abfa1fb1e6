package picture

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"math"

	"github.com/clew/clew/internal/imaging/filter"
	"github.com/clew/clew/volume"
)

// LongSection draws the middle plane of a straightened view as a JPEG, to scale and in as many rows as it takes. Doubts are
// numbered at their distances.
func LongSection(view *volume.Volume, doubtsMM []float64) []byte {
	const (
		rowWidth, above, below  = pathWidth - 2*margin, 28, 24 // pixels
		leastScale, mostScale   = 1.5, 4                       // pixels for a millimetre
		mostRows, mostRowHeight = 20, 300
	)
	spacing := view.Affine.SpacingMM()
	lengthMM, widthMM := spacing[0]*float64(view.Shape[0]-1), spacing[1]*float64(view.Shape[1]-1)
	scale := min(max(rowWidth/lengthMM, leastScale), mostScale, mostRows*rowWidth/lengthMM, mostRowHeight/widthMM)
	rowMM, rowHeight := rowWidth/scale, int(widthMM*scale)
	rows := max(int(math.Ceil(lengthMM/rowMM-1e-6)), 1)
	place := func(mm float64) (x, top float64) {
		row := min(int(mm/rowMM), rows-1)
		return margin + (mm-float64(row)*rowMM)*scale, float64(above + row*(above+rowHeight+below))
	}
	c := newCanvas(pathWidth, rows*(above+rowHeight+below))
	black, white := greyWindow(&volume.Case{Image: view.Data})
	for column := range int(lengthMM * scale) {
		mm := (float64(column) + 0.5) / scale
		x, top := place(mm)
		for y := range rowHeight {
			value := filter.InterpolateWithin(view.Data, view.Shape, volume.Point{mm / spacing[0], (float64(y) + 0.5) / scale / spacing[1], float64(view.Shape[2] / 2)})
			c.img.SetRGBA(int(x), int(top)+y, toRGB(paperColor).times((value-black)/(white-black)).opaque())
		}
	}
	for mm, step := 0.0, tickStep(0, min(rowMM, lengthMM)); mm <= lengthMM; mm += step {
		x, top := place(mm)
		bottom := top + float64(rowHeight)
		c.line(x, bottom, x, bottom+5, 1, mutedColor)
		c.text(fmt.Sprintf("%.5g mm", mm), 13, mutedColor, x, bottom+14, 0.5)
	}
	for _, mm := range doubtsMM {
		x, top := place(mm)
		c.line(x, top-4, x, top+6, 2, doubtColor)
	}
	c.numberDoubts(doubtsMM, func(mm float64) (float64, float64) {
		x, top := place(mm)
		return x, top - 14
	})
	var encoded bytes.Buffer
	_ = jpeg.Encode(&encoded, c.img, &jpeg.Options{Quality: 80}) // only an enormous image or a failing writer is an error
	return encoded.Bytes()
}
