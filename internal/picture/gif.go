package picture

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/files/atomicfile"
	"github.com/clew/clew/volume"
)

const (
	maxFrames = 60
	// Delays are in hundredths of a second.
	frameDelay, lastDelay = 12, 200
	// unchanged is the palette's transparent entry, which leaves a pixel as the frame before had it.
	unchanged = 255
)

// Episode writes an animated GIF of the picture that [Path] draws, in which the path grows and the slices follow
// its tip. It has a frame for each point, and for a longer path 60 frames spread evenly over the points.
func Episode(ctx context.Context, file string, c *volume.Case, path []volume.Point, title string) error {
	f, err := newFigure(c, path)
	if err != nil {
		return fmt.Errorf("draw %s: %w", file, err)
	}
	// One palette for all frames keeps the picture from flickering.
	f.draw(len(path), len(path)/2, title)
	screen := newScreen(f.img)
	movie := &gif.GIF{Config: image.Config{ColorModel: screen.palette, Width: pathWidth, Height: pathHeight}}

	for _, tip := range frameTips(len(path)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		count, lengthMM := min(tip+1, len(path)), 0.0
		for i := 1; i < count; i++ {
			lengthMM += r3.Norm(r3.Sub(f.path[i], f.path[i-1]))
		}
		f.draw(count, tip, title)
		f.text(fmt.Sprintf("%.0f mm so far", lengthMM), 16, inkColor, pathWidth-margin, legendMiddle, 1)
		movie.Image, movie.Delay = append(movie.Image, screen.show(f.img)), append(movie.Delay, frameDelay)
		movie.Disposal = append(movie.Disposal, gif.DisposalNone)
	}
	movie.Delay[len(movie.Delay)-1] = lastDelay
	return atomicfile.Write(file, func(w io.Writer) error { return gif.EncodeAll(w, movie) })
}

// frameTips returns the last point that each frame shows. Even an empty path has a frame.
func frameTips(points int) []int {
	tips := make([]int, min(max(points, 1), maxFrames))
	for i := range tips {
		tips[i] = i * (points - 1) / max(len(tips)-1, 1)
	}
	return tips
}

// A screen remembers what a viewer shows, so that a frame holds only what differs.
type screen struct {
	palette color.Palette
	nearest map[[3]uint8]uint8
	shown   []uint8 // the last picture's pixels
}

func newScreen(sample *image.RGBA) *screen {
	colors := quantize(sample).Palette
	s := &screen{palette: make(color.Palette, unchanged+1), nearest: map[[3]uint8]uint8{}, shown: make([]uint8, len(sample.Pix))}
	for i := range s.palette {
		s.palette[i] = colors[min(i, len(colors)-1)]
	}
	s.palette[unchanged] = color.RGBA{}
	return s
}

// show returns the frame that turns the screen into img, which is opaque.
func (s *screen) show(img *image.RGBA) *image.Paletted {
	frame := image.NewPaletted(img.Rect, s.palette)
	for i := range frame.Pix {
		pixel := [4]uint8(img.Pix[4*i:])
		if pixel == [4]uint8(s.shown[4*i:]) {
			frame.Pix[i] = unchanged
			continue
		}
		shade := [3]uint8(pixel[:])
		entry, seen := s.nearest[shade]
		if !seen {
			entry = uint8(s.palette[:unchanged].Index(color.RGBA{shade[0], shade[1], shade[2], 255}))
			s.nearest[shade] = entry
		}
		frame.Pix[i] = entry
	}
	copy(s.shown, img.Pix)
	return frame
}
