package track

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/cluster"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/track/internal/lanes"
	"github.com/clew/clew/volume"
)

// PropagatorOptions are the settings of a Propagator. The zero value is valid.
type PropagatorOptions struct {
	// Devices share the chunks, and the caller closes them. With none, it makes CPU devices of its own.
	Devices []graph.Device
	Threads int // for those CPU devices; 0 means one for each processor
	// Group shares the chunks between the devices of all its ranks, which each make a Propagator of the same getter
	// and range over its streamlines. Rank 0 reads the seeds and gets them all; another rank yields only an error.
	// The grid, the lengths and the seed are checked against rank 0's, but not the masks or what else is in the getter.
	Group *cluster.Group

	MinLengthMM float64 // shorter streamlines are dropped
	MaxLengthMM float64 // 0 means DefaultMaxLengthMM, or PolicyMaxLengthMM for a policy's getter or one that wraps it
	KeepLong    bool    // keep what was tracked of a streamline that passes the maximum, marked TooLong
	Seed        uint64  // keys Lanes.Random

	// A streamline is kept only if it has a point in each mask of Include, of which there may be 31, and in none of Exclude.
	// A mask is the voxels over 0, on any grid.
	Include, Exclude []*volume.Volume
	// Select, if not 0, ends a sequence once that many streamlines are kept.
	Select int64
	// DistinctSeeds promises that no two seeds have one position, as for [SeedsIn] and [SeedsThroughout]. Otherwise the repeats of
	// the first 2²⁰ positions are counted, in 16 MB, and the random numbers of any later position depend on its index too.
	DistinctSeeds bool

	// The rest change speed and memory, never results. 0 picks what suits the devices and the getter.

	Chunk      int // the most seeds in a chunk
	Lanes      int // the streamlines that a device tracks at once
	PoolPoints int // the points that a device holds; a chunk that makes more is tracked again, in parts
	SeedCount  int // the number of seeds, if it is known: a small job then gets small chunks
}

// The maximum length of a streamline, unless the options give one. A policy's leaves room for a whole bowel.
const (
	DefaultMaxLengthMM = 1000
	PolicyMaxLengthMM  = 20000
)

// Validate returns an error that names each setting that is out of range.
func (o PropagatorOptions) Validate() error {
	errs := []error{
		setting.Between("the number of threads", o.Threads, 0, 1<<12),
		setting.Between("the chunk", o.Chunk, 0, 1<<22),
		setting.Between("the number of lanes", o.Lanes, 0, 1<<20),
		setting.Between("the pool", o.PoolPoints, 0, 1<<28),
		setting.Between("the number of seeds", o.SeedCount, 0, math.MaxInt),
		setting.Between("the minimum length", o.MinLengthMM, 0, 1e9),
		setting.Between("the maximum length", o.MaxLengthMM, 0, 1e9),
	}
	if o.MaxLengthMM > 0 && o.MinLengthMM > o.MaxLengthMM {
		errs = append(errs, fmt.Errorf("the minimum length, %g mm, is over the maximum, %g mm", o.MinLengthMM, o.MaxLengthMM))
	}
	if o.Select < 0 {
		errs = append(errs, fmt.Errorf("the number to select is %d", o.Select))
	}
	errs = append(errs, setting.Between("the number of masks to include", len(o.Include), 0, lanes.MaxIncluded))
	for _, mask := range slices.Concat(o.Include, o.Exclude) {
		if err := mask.Validate(); err != nil {
			errs = append(errs, fmt.Errorf("a mask to include or exclude: %w", err))
		}
	}
	if slices.Contains(o.Devices, nil) {
		errs = append(errs, errors.New("a device is nil"))
	}
	return errors.Join(errs...)
}

// sizes are what a Propagator plans for.
type sizes struct {
	chunk, lanes, pool int
	burst              int // steps between two looks at whether a chunk is done
	maxLengthMM        float64
	// sharedCPU makes all threads work on one chunk, for a getter whose steps are heavy and whose set-up is large.
	sharedCPU bool
}

// pointsPerSeed sizes the pool. Chunks shrink to fit it if their seeds make more.
const pointsPerSeed = 256

func (o PropagatorOptions) sizes(own ownSizes, threads int) sizes {
	gpu := slices.ContainsFunc(o.Devices, graph.Device.IsGPU)
	s := sizes{chunk: 1024, lanes: 64, burst: 8, maxLengthMM: DefaultMaxLengthMM}
	if gpu {
		s.chunk, s.lanes, s.burst = 1<<16, 1<<14, 32
	}
	if own != nil {
		s = own(gpu)
	}
	if workers := cmp.Or(len(o.Devices), threads); o.SeedCount > 0 {
		if s.sharedCPU && len(o.Devices) == 0 {
			workers = 1
		}
		s.chunk = min(s.chunk, (o.SeedCount-1)/(workers*o.Group.Size())+1)
		o.Chunk = min(o.Chunk, o.SeedCount)
	}
	s.chunk, s.lanes, s.maxLengthMM = cmp.Or(o.Chunk, s.chunk), cmp.Or(o.Lanes, s.lanes), cmp.Or(o.MaxLengthMM, s.maxLengthMM)
	s.pool = cmp.Or(o.PoolPoints, min(max(s.chunk*pointsPerSeed, 1<<14), 1<<25))
	return s
}
