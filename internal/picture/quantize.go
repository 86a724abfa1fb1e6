package picture

import (
	"cmp"
	"image"
	"image/color"
	"slices"
)

// A shade is one colour of a picture.
type shade struct {
	color  [3]uint8
	pixels int
}

// A cluster is the shades that will share a palette entry.
type cluster struct {
	shades []shade
	mean   [3]float64
	widest int     // the channel with the largest squared error
	error  float64 // that error
}

func newCluster(shades []shade) cluster {
	c := cluster{shades: shades}
	for channel := range c.mean {
		var n, sum, squares float64
		for _, s := range shades {
			weight, x := float64(s.pixels), float64(s.color[channel])
			n, sum, squares = n+weight, sum+weight*x, squares+weight*x*x
		}
		c.mean[channel] = sum / n
		if e := squares - sum*sum/n; e > c.error && len(shades) > 1 {
			c.widest, c.error = channel, e
		}
	}
	return c
}

// split parts the shades at the mean of the widest channel.
func (c cluster) split() (low, high cluster) {
	n := 0
	for i, s := range c.shades {
		if float64(s.color[c.widest]) <= c.mean[c.widest] {
			c.shades[i], c.shades[n] = c.shades[n], s
			n++
		}
	}
	return newCluster(c.shades[:n]), newCluster(c.shades[n:])
}

// quantize reduces an opaque picture to 256 colours, to keep its file small.
// It splits the cluster with the largest error until the palette is full.
func quantize(img *image.RGBA) *image.Paletted {
	var shades []shade
	index := map[[3]uint8]int{}
	for pixel := range slices.Chunk(img.Pix, 4) {
		i, seen := index[[3]uint8(pixel)]
		if !seen {
			i, index[[3]uint8(pixel)] = len(shades), len(shades)
			shades = append(shades, shade{color: [3]uint8(pixel)})
		}
		shades[i].pixels++
	}

	clusters := []cluster{newCluster(shades)}
	for len(clusters) < 256 {
		slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(b.error, a.error) })
		if clusters[0].error < 0.25 {
			break
		}
		low, high := clusters[0].split()
		clusters = append(clusters[1:], low, high)
	}

	out := image.NewPaletted(img.Rect, make(color.Palette, len(clusters)))
	for i, c := range clusters {
		out.Palette[i] = rgb{float32(c.mean[0]), float32(c.mean[1]), float32(c.mean[2])}.opaque()
		for _, s := range c.shades {
			index[s.color] = i
		}
	}
	for i := range out.Pix {
		out.Pix[i] = uint8(index[[3]uint8(img.Pix[4*i:])])
	}
	return out
}
