package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"

	"github.com/clew/clew/internal/files/atomicfile"
)

// writePNG writes a drawing, unless it failed.
func writePNG(file string, img image.Image, failure error) error {
	if failure != nil {
		return fmt.Errorf("draw %s: %w", file, failure)
	}
	return atomicfile.Write(file, func(w io.Writer) error { return png.Encode(w, img) })
}

// encodePNG encodes a drawing, or else the text of its failure, since a notebook's display methods return no error.
func encodePNG(img image.Image, failure error) []byte {
	if failure != nil {
		c := newCanvas(pathWidth, panelTop)
		c.drawTitle("Nothing to draw: " + failure.Error())
		img = c.img
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, img) // only an empty image or a failing writer is an error
	return encoded.Bytes()
}
