package phantom

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/clew/clew/internal/imaging/mask"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
	"github.com/clew/clew/volume/internal/wallmap"
	"github.com/clew/clew/volume/prepare"
)

const (
	standardSize = 64
	minSize      = 32
	maxSize      = 512
	spacingMM    = 1.5
)

// A Kind is a family of phantoms.
type Kind int

const (
	// Standard has an even lumen, a clear wall, and a mask of the lumen alone.
	Standard Kind = iota
	// Fused is the same tube and image with the wall in the mask, so that loops that touch merge there.
	Fused
	// Hard is fused, with a varying radius, either contrast, gas, faint and broken walls, and organs beside it.
	Hard
	// Varied is a random one of those or a wide tube with no wall, in random contrast. It is for training a policy
	// that will meet real scans.
	Varied
)

// Options choose a phantom.
type Options struct {
	// Kind is the family that the phantom comes from.
	Kind Kind
	// Size is the side of the cube in voxels, from 32 to 512. Zero means 64.
	// Below 40 there is little room to coil, and loops need not touch.
	Size int
	// Seed picks the tube and the noise. On one kind of processor, the same options always give the same case.
	Seed uint64
}

// Validate returns an error if a setting is out of range.
func (o Options) Validate() error {
	if o.Size != 0 && (o.Size < minSize || o.Size > maxSize) {
		return fmt.Errorf("phantom size %d is out of range: use %d to %d voxels", o.Size, minSize, maxSize)
	}
	if o.Kind < Standard || o.Kind > Varied {
		return fmt.Errorf("there is no phantom kind %d", o.Kind)
	}
	return nil
}

// Generate makes a phantom with 1.5 mm voxels. At size 64 its tube is 300 to 600 voxels long. The length goes with
// the square of the size up to 192, where it is that of a whole small bowel: 4 to 8 m. Image and Wall are in 0..1.
func Generate(o Options) (*volume.Case, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	size := cmp.Or(o.Size, standardSize)
	const voxelBytes = 48 // the most that any kind takes while it is made
	if err := memory.CheckFits(voxelBytes * size * size * size); err != nil {
		return nil, fmt.Errorf("there is no room for a phantom of size %d: %w", size, err)
	}
	random := rand.New(rand.NewPCG(o.Seed, uint64(size)))
	r := recipeFor(o.Kind, random)
	t := newTube(random, size, r)
	if t == nil {
		return nil, fmt.Errorf("phantom of size %d, seed %d: no coil fits; use a larger size or another seed", size, o.Seed)
	}
	c := &volume.Case{
		Name:       fmt.Sprintf("phantom-%d", o.Seed),
		Shape:      t.shape,
		Affine:     volume.Affine{{spacingMM, 0, 0, 0}, {0, spacingMM, 0, 0}, {0, 0, spacingMM, 0}, {0, 0, 0, 1}},
		Start:      t.centerline[0].Voxel(),
		End:        t.centerline[len(t.centerline)-1].Voxel(),
		Centerline: t.centerline,
		TruePath:   make([]bool, t.shape.Len()),
	}
	for _, p := range t.centerline {
		c.TruePath[c.Shape.Index(p.Voxel())] = true
	}

	hu := t.scan(random, r)
	seg := t.mask(random, r)
	mask.Crop(c.Shape, seg).Fill(c)
	if lumen := t.within(0); !slices.Equal(lumen, seg) {
		c.Lumen = lumen
	}
	if r.preparation.WallFilter == "" {
		return prepareAsAScan(c, hu)
	}
	c.Image, c.Preparation = hu, r.preparation
	wallmap.Rescale(c.Image, c.Image, c.Preparation.Window)
	c.Wall = wallmap.Make(c.Image, c.Shape, c.Preparation)
	return c, nil
}

// Set yields count phantoms, named phantom-000 and so on, and stops after the first error. The seed picks the
// set: sets with different seeds are unrelated, and a longer set begins with the shorter one.
func Set(ctx context.Context, o Options, count int) iter.Seq2[*volume.Case, error] {
	return func(yield func(*volume.Case, error) bool) {
		// Counting up from the seed would make the sets of neighbouring seeds overlap.
		seeds := rand.NewPCG(o.Seed, 0)
		for i := range count {
			one := o
			one.Seed = seeds.Uint64()
			var c *volume.Case
			err := ctx.Err()
			if err == nil {
				c, err = Generate(one)
			}
			if err == nil {
				c.Name = fmt.Sprintf("phantom-%03d", i)
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
}

// prepareAsAScan gives a case the image and the wall map that package prepare picks for a scan with its mask.
func prepareAsAScan(c *volume.Case, hu []float32) (*volume.Case, error) {
	prepared, _, err := prepare.Cases(context.Background(), []prepare.Subject{{
		CT: c.Name, CTVolume: &volume.Volume{Shape: c.Shape, Affine: c.Affine, Data: hu},
		Seg: c.Name, SegVolume: &volume.Volume{Shape: c.Shape, Affine: c.Affine, Data: mask.Floats(c.Seg)},
		Start: new(c.Affine.ToWorld(c.Start.Point())), End: new(c.Affine.ToWorld(c.End.Point())),
	}}, prepare.Options{SpacingMM: spacingMM})
	if err != nil {
		return nil, err
	}
	c.Image, c.Wall, c.Preparation = prepared[0].Image, prepared[0].Wall, prepared[0].Preparation
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return c, nil
}
