package picture

import (
	"image/color"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// The path and the centreline are orange and blue, which colour-blind readers can tell apart,
// and the two ends differ in shape as well as in colour.
var (
	paperColor  = color.RGBA{255, 255, 255, 255}
	inkColor    = color.RGBA{33, 41, 54, 255}
	mutedColor  = color.RGBA{106, 115, 130, 255}
	gridColor   = color.RGBA{228, 232, 238, 255}
	maskColor   = color.RGBA{132, 176, 218, 255}
	pathColor   = color.RGBA{250, 104, 20, 255}
	centerColor = color.RGBA{24, 84, 190, 255}
	startColor  = color.RGBA{16, 168, 96, 255}
	doubtColor  = color.RGBA{176, 16, 16, 255}
	endColor    = color.RGBA{196, 36, 140, 255}
)

// sans names a font that gonum/plot embeds.
func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// An rgb is a colour with channels from 0 to 255.
type rgb [3]float32

func toRGB(c color.RGBA) rgb { return rgb{float32(c.R), float32(c.G), float32(c.B)} }

func (c rgb) times(f float64) rgb { return rgb{}.mix(c, f) }

// mix returns c with the fraction f of other blended in.
func (c rgb) mix(other rgb, f float64) rgb {
	t := float32(f)
	return rgb{c[0] + t*(other[0]-c[0]), c[1] + t*(other[1]-c[1]), c[2] + t*(other[2]-c[2])}
}

func (c rgb) opaque() color.RGBA {
	round := func(x float32) uint8 { return uint8(min(max(x, 0), 255) + 0.5) }
	return color.RGBA{round(c[0]), round(c[1]), round(c[2]), 255}
}
