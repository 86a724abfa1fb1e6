package phantom

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/mask"
	"github.com/clew/clew/volume/internal/wallmap"
)

const (
	standardSize = 64
	minSize      = 32
	maxSize      = 512
	spacingMM    = 1.5
	maxAttempts  = 1000

	// minContact is the least share of a centreline that lies against another loop, in a cube of at least
	// coilingSize. The tube of a smaller one is too short to come back to itself for that long.
	minContact  = 0.55
	coilingSize = 40
)

// preparation is the same for every phantom. The wall is brighter than both lumen and fat, and the range puts
// the voxels around the lumen at wallmap.BoundaryLevel.
var preparation = volume.Preparation{
	SpacingMM:  spacingMM,
	Window:     wallmap.SoftTissue,
	WallFilter: wallmap.Bright,
	WallRange:  [2]float64{0, 0.1},
}

// Options choose a phantom.
type Options struct {
	// Size is the side of the cube in voxels, from 32 to 512. Zero means 64.
	// Below 40 there is little room to coil, and loops need not touch.
	Size int
	// Seed picks the tube and the noise. The same options always give the same case.
	Seed uint64
}

// Validate returns an error if a setting is out of range.
func (o Options) Validate() error {
	if o.Size != 0 && (o.Size < minSize || o.Size > maxSize) {
		return fmt.Errorf("phantom size %d is out of range: use %d to %d voxels", o.Size, minSize, maxSize)
	}
	return nil
}

// Generate makes a phantom with 1.5 mm voxels. Its lumen has a radius of 3 to 4 voxels and, at size 64, a length
// of 300 to 600; a larger cube holds a longer tube. Image and Wall are in 0..1.
func Generate(o Options) (*volume.Case, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	size := cmp.Or(o.Size, standardSize)
	random := rand.New(rand.NewPCG(o.Seed, uint64(size)))
	centerline, radiusVox := randomTube(random, size)
	if centerline == nil {
		return nil, fmt.Errorf("phantom of size %d, seed %d: no coil fits; use a larger size or another seed", size, o.Seed)
	}
	c := &volume.Case{
		Name:        fmt.Sprintf("phantom-%d", o.Seed),
		Shape:       volume.Shape{size, size, size},
		Affine:      volume.Affine{{spacingMM, 0, 0, 0}, {0, spacingMM, 0, 0}, {0, 0, spacingMM, 0}, {0, 0, 0, 1}},
		Start:       centerline[0].Voxel(),
		End:         centerline[len(centerline)-1].Voxel(),
		Centerline:  centerline,
		Preparation: preparation,
	}

	wallVox := minWallVox + (maxWallVox-minWallVox)*random.Float64()
	distance := distanceFrom(centerline, c.Shape, radiusVox+wallVox+0.5)
	c.Image = scan(random, distance, c.Shape, radiusVox, wallVox)
	wallmap.Rescale(c.Image, c.Image, preparation.Window)
	c.Wall = wallmap.Make(c.Image, c.Shape, preparation)

	lumen := make([]bool, len(distance))
	for i, d := range distance {
		lumen[i] = float64(d) < radiusVox
	}
	mask.Crop(c.Shape, lumen).Fill(c)
	c.TruePath = make([]bool, len(lumen))
	for _, p := range centerline {
		c.TruePath[c.Shape.Index(p.Voxel())] = true
	}
	return c, nil
}

// randomTube returns a centreline with a point every voxel and the lumen's radius, or nil if none fits.
func randomTube(random *rand.Rand, size int) (centerline []volume.Point, radiusVox float64) {
	// Length follows the side of a large cube, and falls faster in a small one, where room runs out.
	scale := float64(size) / standardSize
	scale *= min(scale, 1)
	for range maxAttempts {
		c := coil{random: random, radius: 3 + random.Float64()}
		c.lo = c.radius + minWallVox
		c.hi = float64(size-1) - c.lo
		if !c.grow(int(scale*(300+299*random.Float64()))+1) || size >= coilingSize && c.contact() < minContact {
			continue
		}
		for _, n := range c.nodes {
			centerline = append(centerline, volume.Point{n.at.Z, n.at.Y, n.at.X})
		}
		return centerline, c.radius
	}
	return nil, 0
}
