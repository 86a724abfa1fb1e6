package benchmark

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// ball returns the case that the JAX peer uses: a ball of lumen with random texture, and both ends and 256
// peaks near its centre. Random moves carry the episodes from there to the faces.
func ball(shape volume.Shape) *volume.Case {
	mid := volume.Voxel{shape[0] / 2, shape[1] / 2, shape[2] / 2}
	nearMid := func(z, y, x int) volume.Voxel { return volume.Voxel{mid[0] + z, mid[1] + y, mid[2] + x} }
	c := &volume.Case{
		Name: "ball", Shape: shape, Affine: volume.Identity(), Seg: make([]bool, shape.Len()),
		Start: nearMid(-8, -8, -8), End: nearMid(8, 8, 8),
	}
	// Faulting in small pages would take longer than filling them.
	for _, array := range []*[]float32{&c.Image, &c.Wall, &c.GeodesicStart, &c.GeodesicEnd} {
		*array = memory.Dense[float32](shape.Len())
	}
	// The ball holds both ends, however small the case.
	radiusVox := max(0.42*float64(slices.Min(shape[:])), 14)
	var filling sync.WaitGroup
	for z := range shape[0] {
		filling.Go(func() { fillBallSlice(c, z, mid, radiusVox) })
	}
	filling.Wait()

	random := rand.New(rand.NewPCG(0, 1))
	for range 256 {
		c.Peaks = append(c.Peaks, nearMid(random.IntN(24)-12, random.IntN(24)-12, random.IntN(24)-12))
	}
	return c
}

func fillBallSlice(c *volume.Case, z int, mid volume.Voxel, radiusVox float64) {
	random, outside := rand.NewPCG(1, uint64(z)), float32(math.Inf(-1))
	for y := range c.Shape[1] {
		// The squared distances from the row's line.
		across := func(v volume.Voxel) int { return (z-v[0])*(z-v[0]) + (y-v[1])*(y-v[1]) }
		toMid, toStart, toEnd := across(mid), across(c.Start), across(c.End)
		row := c.Shape.Index(volume.Voxel{z, y, 0})
		for x := range c.Shape[2] {
			i, bits := row+x, random.Uint64()
			c.Image[i], c.Wall[i] = float32(uint16(bits))/(1<<16), float32(uint16(bits>>16))*(0.03/(1<<16))
			c.GeodesicStart[i], c.GeodesicEnd[i] = outside, outside
			if dx := x - mid[2]; float64(toMid+dx*dx) < radiusVox*radiusVox {
				startX, endX := x-c.Start[2], x-c.End[2]
				c.Seg[i] = true
				c.GeodesicStart[i] = float32(math.Sqrt(float64(toStart + startX*startX)))
				c.GeodesicEnd[i] = float32(math.Sqrt(float64(toEnd + endX*endX)))
			}
		}
	}
}
