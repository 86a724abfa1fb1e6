//go:build gpu

package ops

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/gpu/gputest"
	"github.com/clew/clew/internal/memory"
)

// LimitGrids keeps grids to some blocks until a test ends.
func LimitGrids(t *testing.T, blocks int) {
	usual := maxGridBlocks
	maxGridBlocks = blocks
	t.Cleanup(func() { maxGridBlocks = usual })
}

const (
	farBytes   = 1 << 32 // the first offset that 32 bits cannot hold
	largeBytes = farBytes*3/2 + 1<<24
)

type buffers = []graph.CUDABuffer

// A script runs kernels on a large buffer that it writes only here and there, so that the buffer costs the
// simulator little. It reaches those places by their addresses, and the kernels under test by their offsets.
type script struct {
	args       graph.CUDAArgs
	large, out graph.CUDABuffer
	launches   []graph.Launch
	steps      func(s *script)
}

func (*script) CPU(graph.Args) []graph.Task { panic("a script is for CUDA alone") }

func (s *script) CUDA(args graph.CUDAArgs) []graph.Launch {
	s.args, s.out, s.large, s.launches = args, args.Out[0], args.Out[1], nil
	s.steps(s)
	return s.launches
}

func (s *script) run(k graph.CUDAKernel, in, state buffers, out ...graph.CUDABuffer) {
	args := s.args
	args.In, args.State, args.Out = in, state, out
	s.launches = append(s.launches, k.CUDA(args)...)
}

func (s *script) ints(values ...int32) graph.CUDABuffer {
	words := make([]uint64, groupsOf(2, len(values)))
	copy(memory.As[int32](words), values)
	return graph.CUDABuffer{Address: s.args.Table(words), Bytes: 4 * len(values)}
}

func (s *script) copy(dst, src graph.CUDABuffer) {
	s.run(setRowKernel{rows: 1, parts: 1}, buffers{s.ints(0), src}, buffers{dst})
}

func (s *script) write(offset int, values ...int32) {
	s.copy(part(s.large, offset, 4*len(values)), s.ints(values...))
}

func part(b graph.CUDABuffer, offset, bytes int) graph.CUDABuffer {
	return graph.CUDABuffer{Address: b.Address + uint64(offset), Bytes: bytes}
}

// runScript returns the n words that some steps leave in their script's out.
func runScript(t *testing.T, n int, steps func(s *script)) []int32 {
	g := G.NewGraph()
	out, err := constantOp("Script", func(b *builder, in []value) value {
		return b.Call(graph.Call{Kernel: &script{steps: steps}, In: in, Out: []graph.Type{of(i32, n), of(tensor.Bool, largeBytes)}})[0]
	}, input{"an input", graph.Input(g, "unused", G.NewF32(0))})
	require.NoError(t, err)
	p, err := graph.Compile(g, graph.On(gputest.Device(t)), graph.Only(out))
	require.NoError(t, err)
	defer p.Close()
	require.NoError(t, p.RunAll())
	return graph.DataOf(out.Value()).([]int32)
}

func TestGPUOffsetsBeyond32Bits(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes over 6 GB of device memory")
	}

	for name, width := range map[string]int{"rows in units of 16 bytes": 16, "rows in units of 4 bytes": 4} {
		t.Run(name, func(t *testing.T) {
			want := []int32{1, 2, 3, 4}[:width/4]
			got := runScript(t, 2*len(want), func(s *script) {
				rows, index := largeBytes/width, s.ints(int32(farBytes/width))
				s.run(setRowKernel{rows, 1}, buffers{index, s.ints(want...)}, buffers{s.large})
				s.copy(part(s.out, 0, width), part(s.large, farBytes, width))
				s.run(takeKernel{rows}, buffers{s.large, index}, nil, part(s.out, width, width))
			})
			assert.Equal(t, append(want, want...), got)
		})
	}

	t.Run("a volume", func(t *testing.T) {
		row := memory.As[int32]([]float32{1, 2, 3, 4})
		got := runScript(t, 9, func(s *script) {
			s.write(farBytes, row...)
			cases, shapes, centre := s.ints(0), s.ints(1025, 1024, 1024), s.ints(1024, 0, 2)
			patch := &patchKernel{size: [3]int{1, 1, 4}, channels: []patchChannel{{scale: 1}}}
			for _, at := range []int{0, 20} { // on a 16-byte boundary, and off one
				s.run(patch, buffers{cases, centre, s.ints(0), shapes, s.large}, nil, part(s.out, at, 16))
			}
			s.run(gatherKernel{}, buffers{cases, centre, shapes, s.large}, nil, part(s.out, 16, 4))
		})
		assert.Equal(t, []float32{1, 2, 3, 4, 3, 1, 2, 3, 4}, memory.As[float32](got))
	})

	t.Run("regions", func(t *testing.T) {
		got := runScript(t, 2, func(s *script) {
			s.write(farBytes, 0b1011, 0)
			source := buffers{s.ints(1, 1, 4), s.large, s.ints(farBytes/64, 0)}
			s.run(packKernel{size: [3]int{1, 1, 4}}, append(buffers{s.ints(0), s.ints(0, 0, 2), s.ints(0)}, source...), nil, part(s.out, 0, 4))
			s.run(gatherBitsKernel{}, append(buffers{s.ints(0), s.ints(0, 0, 0, 0, 0, 1, 0, 0, 2, 0, 0, 3)}, source...), nil, part(s.out, 4, 4))
		})
		assert.Equal(t, []int32{0b1011, 0x01000101}, got)
	})

	t.Run("masks", func(t *testing.T) {
		// The table's length makes a lane's row just over 2³¹ bytes, so that the third lane starts beyond 2³².
		layout := maskLayout{tableLen: 1 << 30, poolLen: 1}
		rowBytes := 8 * layout.words()
		got := runScript(t, 7, func(s *script) {
			for lane := range 3 {
				s.write(lane*rowBytes, make([]int32, 32)...) // the header and the start of the table
				s.write(lane*rowBytes+8*layout.poolAt(), make([]int32, 16)...)
			}
			cases, shapes, centres := s.ints(0, 0, 0), s.ints(8, 8, 8), s.ints(-1, -1, -1, -1, -1, -1, 0, 0, 2)
			voxels, plane := part(s.large, 2*rowBytes, 4), part(s.large, 2*rowBytes+8*layout.poolAt(), 4)

			s.run(spheresKernel{layout: layout, radius: 1}, buffers{cases, centres, shapes}, buffers{s.large})
			s.copy(part(s.out, 0, 4), voxels)
			s.copy(part(s.out, 4, 4), plane)
			s.run(packKernel{bitsLayout{layout}, [3]int{1, 1, 4}}, buffers{cases, centres, cases, shapes, s.large}, nil, part(s.out, 8, 12))
			s.run(clearMaskKernel{layout}, buffers{part(s.ints(0x010000), 0, 3)}, buffers{s.large})
			s.copy(part(s.out, 20, 4), voxels)
			s.copy(part(s.out, 24, 4), plane)
		})
		assert.Equal(t, []int32{5, 0b100_00001110, 0, 0, 0b1110, 0, 0}, got)
	})
}
