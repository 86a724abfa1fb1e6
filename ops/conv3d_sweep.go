package ops

import (
	"fmt"
	"iter"
	"math"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/tile"
	"github.com/clew/clew/ops/internal/conv"
)

// A sweep is the Sweep of conv3d.cuh: a matrix of patches that is never stored. Its rows are a lattice of
// positions in each sample, and its columns are taps, each one channel of a voxel near the position.
type sweep struct {
	volumes               graph.CUDABuffer
	samples, channels     int
	size, lattice, stride [3]int
	planar                bool

	taps []uint64 // two words for each
}

// inputSweep returns the patches of a convolution's input, with no taps yet.
func inputSweep(s conv.Spec, x graph.CUDABuffer) sweep {
	return sweep{
		volumes: x, samples: s.N, channels: s.In, size: s.Size, lattice: s.OutSize(), stride: s.Stride, planar: s.PlanarInput,
	}
}

func (s *sweep) positions() int { return s.samples * boxVoxels(s.lattice) }

func (s *sweep) tapCount() int { return len(s.taps) / 2 }

// floatStrides returns how far apart neighbouring voxels and neighbouring channels are.
func (s *sweep) floatStrides() (voxel, channel int) {
	if s.planar {
		return 1, boxVoxels(s.size)
	}
	return s.channels, 1
}

// wide reports whether four neighbouring channels of a voxel can be read at once.
func (s *sweep) wide() bool { return !s.planar && s.channels%4 == 0 && s.volumes.Address%16 == 0 }

// addChannel adds the tap for a channel of the voxel at an offset from the position.
func (s *sweep) addChannel(offset [3]int, c int) {
	voxel, channel := s.floatStrides()
	s.addTap(((offset[0]*s.size[1]+offset[1])*s.size[2]+offset[2])*voxel+c*channel, offset)
}

// padTaps adds taps that are inside no volume, until there are at least count and a multiple of four.
func (s *sweep) padTaps(count int) {
	for s.tapCount() < count || s.tapCount()%4 != 0 {
		s.addTap(0, [3]int{math.MinInt32})
	}
}

func (s *sweep) addTap(floatOffset int, offset [3]int) {
	pair := func(low, high int) uint64 { return uint64(uint32(low)) | uint64(uint32(high))<<32 }
	s.taps = append(s.taps, pair(floatOffset, offset[0]), pair(offset[1], offset[2]))
}

// launch returns the variant of a kernel that suits the sweep. Its first parameters are the sweep's.
func (s *sweep) launch(a graph.CUDAArgs, ptx, kernel string, split tile.Split, params ...any) graph.Launch {
	if s.wide() {
		kernel += "_wide"
	} else {
		kernel += "_single"
	}
	voxel, _ := s.floatStrides()
	slots := graph.Slots(s.volumes, a.Table(s.taps), s.positions(), s.channels*boxVoxels(s.size), voxel,
		s.size[0], s.size[1], s.size[2], s.stride[0], s.stride[1], s.stride[2])
	for _, divisor := range []int{boxVoxels(s.lattice), s.lattice[1] * s.lattice[2], s.lattice[2]} {
		slots = append(slots, uint64(divisor), math.MaxUint64/uint64(divisor))
	}
	return graph.Launch(split.Launch(ptx, kernel, a.TF32, append(slots, graph.Slots(params...)...)))
}

// checkSweepable panics, which fails the compilation, unless offsets within a sample fit the kernels' 32 bits.
// A batch may be of any size.
func checkSweepable(s conv.Spec) {
	const most = 1 << 30
	padded := [3]int{s.Size[0] + 2*s.Pad[0], s.Size[1] + 2*s.Pad[1], s.Size[2] + 2*s.Pad[2]}
	if n := max(s.In*boxVoxels(padded), s.Out*boxVoxels(s.OutSize()), max(s.In, s.Out)*boxVoxels(s.Kernel)); n > most {
		panic(fmt.Sprintf("one padded sample or filter has %d values, and a convolution on CUDA takes %d", n, most))
	}
}

// boxPoints yields the index and coordinates of each voxel of a box, in C order.
func boxPoints(size [3]int) iter.Seq2[int, [3]int] {
	return func(yield func(int, [3]int) bool) {
		for i := range boxVoxels(size) {
			if !yield(i, [3]int{i / size[2] / size[1], i / size[2] % size[1], i % size[2]}) {
				return
			}
		}
	}
}
