package engine

import (
	"github.com/clew/clew/env"
	"github.com/clew/clew/track/internal/lanes"
)

// A Chunk is a run of seeds, and then their streamlines.
type Chunk struct {
	Starts  [][3]float32 // the seeds, in voxels inside the image
	Indices []int64      // of each among all the seeds
	Keys    []int64      // of their random numbers

	Batch
	Counts lanes.Counts
}

// A Batch is a track.Batch.
type Batch struct {
	Points  [][3]float32
	Offsets []int
	Seeds   []int64
	Stops   [][2]env.Cause
}

// Reset empties the chunk, and keeps its memory.
func (c *Chunk) Reset() {
	*c = Chunk{Starts: c.Starts[:0], Indices: c.Indices[:0], Keys: c.Keys[:0], Batch: Batch{c.Points[:0], c.Offsets[:0], c.Seeds[:0], c.Stops[:0]}}
}
