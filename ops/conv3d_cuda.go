package ops

import (
	_ "embed"
	"math"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/tile"
	"github.com/clew/clew/ops/internal/conv"
)

var (
	//go:embed ptx/conv3d.ptx
	convPTX string
	//go:embed ptx/conv3d_weight.ptx
	convWeightPTX string
)

func (k convKernel) CUDA(a graph.CUDAArgs) []graph.Launch {
	s := conv.Spec(k)
	checkSweepable(s)
	voxels := boxVoxels(s.Kernel)
	p := patchProduct{
		patches: inputSweep(s, a.In[0]),
		weight:  a.In[1], tapChannelFloats: voxels, outChannelFloats: s.In * voxels, finish: convFinish{relu: s.ReLU},
		out: a.Out[0], outChannels: s.Out, outSize: s.OutSize(), outStep: [3]int{1, 1, 1}, outPitch: 1,
	}
	if len(a.In) > 2 {
		p.finish.bias = a.In[2].Address
	}
	if s.PlanarOutput {
		p.outPitch = boxVoxels(p.outSize)
	}
	p.addPhase([3]int{}, s.Kernel, func(tap [3]int) ([3]int, bool) { return lessPad(s, tap), true })
	return p.launches(a)
}

// CUDA convolves dy once for each phase of the stride, with only the taps that reach the phase.
func (k convInputGradKernel) CUDA(a graph.CUDAArgs) []graph.Launch {
	s := conv.Spec(k)
	checkSweepable(s)
	voxels := boxVoxels(s.Kernel)
	p := patchProduct{
		patches: sweep{volumes: a.In[0], samples: s.N, channels: s.Out, size: s.OutSize(), stride: [3]int{1, 1, 1}},
		weight:  a.In[1], tapChannelFloats: s.In * voxels, outChannelFloats: voxels,
		out: a.Out[0], outChannels: s.In, outSize: s.Size, outStep: s.Stride, outPitch: 1,
	}
	if len(a.In) > 2 {
		p.finish.activation = a.In[2].Address
	}
	var phases [3]int
	for axis, stride := range s.Stride {
		phases[axis], p.patches.lattice[axis] = min(stride, s.Size[axis]), groupsOf(stride, s.Size[axis])
	}
	for _, phase := range boxPoints(phases) {
		// Input q·stride + phase meets a tap at output q + (phase + pad - tap) / stride, if that is whole.
		p.addPhase(phase, s.Kernel, func(tap [3]int) (offset [3]int, reaches bool) {
			for axis, stride := range s.Stride {
				distance := phase[axis] + s.Pad[axis] - tap[axis]
				if distance%stride != 0 {
					return offset, false
				}
				offset[axis] = distance / stride
			}
			return offset, true
		})
	}
	return p.launches(a)
}

func (k convWeightGradKernel) CUDA(a graph.CUDAArgs) []graph.Launch {
	s := conv.Spec(k)
	checkSweepable(s)
	patches := inputSweep(s, a.In[0])
	for _, tap := range boxPoints(s.Kernel) {
		for c := range s.In {
			patches.addChannel(lessPad(s, tap), c)
		}
	}
	// The bias is the weight of one more tap, which reads 1 everywhere.
	weightLines := patches.tapCount()
	lines, dbias := weightLines, uint64(0)
	if len(a.Out) > 2 {
		lines, dbias = lines+1, a.Out[2].Address
	}
	patches.padTaps(lines)

	shape := convTile(s.Out)
	split := tile.NewSplit(shape, shape.Tiles(lines, s.Out), patches.positions())
	partial := a.Scratch(4 * split.Parts * lines * s.Out)
	sum := graph.Launch{
		PTX: convWeightPTX, Entry: "conv_weight_sum",
		Params: graph.Slots(a.Out[1], dbias, partial, split.Parts, lines, s.Out, s.In, boxVoxels(s.Kernel)),
	}
	sum.Grid, sum.Block = tile.SumLaunch(split.Parts, lines*s.Out)
	kernel := "conv_weight"
	if s.PlanarOutput {
		kernel += "_planar"
	}
	return []graph.Launch{patches.launch(a, convWeightPTX, kernel, split, partial, a.In[1], weightLines, lines, s.Out), sum}
}

func lessPad(s conv.Spec, tap [3]int) [3]int {
	return [3]int{tap[0] - s.Pad[0], tap[1] - s.Pad[1], tap[2] - s.Pad[2]}
}

func convTile(channels int) tile.Shape {
	if channels <= 16 {
		return tile.Shape{Rows: 32, Cols: 16}
	}
	return tile.Shape{Rows: 32, Cols: 32}
}

// A convFinish is a tile::Finish. An address of 0 is none.
type convFinish struct {
	bias, activation uint64
	relu             bool
}

// A patchProduct multiplies patches by a weight, into a volume. In each phase, position q gives
// the voxel q·outStep + phase.
type patchProduct struct {
	patches sweep

	weight graph.CUDABuffer
	finish convFinish
	// How far apart in the weight are neighbouring channels of the patches, and of the result.
	tapChannelFloats, outChannelFloats int

	out                   graph.CUDABuffer
	outChannels, outPitch int // the pitch is from one channel to the next
	outSize, outStep      [3]int

	phases     []uint64 // the Phase structs of conv3d.cu
	phaseCount int
	deepest    int      // the most taps in one phase
	weightAt   []uint64 // where each tap is in the weight, for the result's first channel
}

// addPhase adds the voxels of the kernel that reach a phase, each at its offset from the position.
func (p *patchProduct) addPhase(phase, kernel [3]int, offsetOf func(tap [3]int) (offset [3]int, reaches bool)) {
	const noWeight = math.MaxUint64
	begin := p.patches.tapCount()
	// Channels that are read one by one anyway go outermost, as in the weight, which may then need no packing.
	together := 1
	if p.patches.wide() {
		together = p.patches.channels
	}
	for first := 0; first < p.patches.channels; first += together {
		for i, tap := range boxPoints(kernel) {
			offset, reaches := offsetOf(tap)
			for c := first; c < first+together && reaches; c++ {
				p.patches.addChannel(offset, c)
				p.weightAt = append(p.weightAt, uint64(c*p.tapChannelFloats+i))
			}
		}
	}
	p.patches.padTaps(0)
	end := p.patches.tapCount()
	for len(p.weightAt) < end {
		p.weightAt = append(p.weightAt, noWeight)
	}
	p.phases = append(p.phases, graph.Slots(begin, end, phase[0], phase[1], phase[2])...)
	p.phaseCount, p.deepest = p.phaseCount+1, max(p.deepest, end-begin)
}

// isPacked reports whether the weight has a row of just the taps, in order, for each channel of the result.
func (p *patchProduct) isPacked() bool {
	for i, at := range p.weightAt {
		if at != uint64(i) {
			return false
		}
	}
	return p.outChannelFloats == len(p.weightAt) && p.weight.Address%16 == 0
}

// launches packs the weight in the order of the taps, multiplies, and adds the parts if there are several.
func (p *patchProduct) launches(a graph.CUDAArgs) (all []graph.Launch) {
	depth := p.patches.tapCount()
	packed := p.weight.Address
	if depth > 0 && !p.isPacked() {
		packed = a.Scratch(4 * p.outChannels * depth)
		all = append(all, graph.Launch{
			PTX: convPTX, Entry: "conv_pack",
			Grid: [3]int{groupsOf(tile.Threads, p.outChannels*depth)}, Block: [3]int{tile.Threads},
			Params: graph.Slots(packed, p.weight, a.Table(p.weightAt), p.outChannels, p.outChannelFloats, depth),
		})
	}

	shape := convTile(p.outChannels)
	tiles, size := p.phaseCount*shape.Tiles(p.patches.positions(), p.outChannels), p.out.Bytes/4
	split := tile.NewSplit(shape, tiles, p.deepest)
	multiply := func(out uint64, f convFinish) graph.Launch {
		return p.patches.launch(a, convPTX, "conv", split,
			out, size, p.outChannels, p.outPitch, p.outSize[0], p.outSize[1], p.outSize[2], p.outStep[0], p.outStep[1], p.outStep[2],
			packed, f.bias, f.relu, f.activation, a.Table(p.phases), p.phaseCount, depth)
	}
	if split.Parts == 1 {
		return append(all, multiply(p.out.Address, p.finish))
	}

	partial := a.Scratch(split.Parts * p.out.Bytes)
	sum := graph.Launch{
		PTX: convPTX, Entry: "conv_sum",
		Params: graph.Slots(p.out, partial, p.finish.bias, p.finish.relu, p.finish.activation, split.Parts, size, p.outChannels, p.outPitch),
	}
	sum.Grid, sum.Block = tile.SumLaunch(split.Parts, size)
	return append(all, multiply(partial, convFinish{}), sum)
}
