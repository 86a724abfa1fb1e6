package ops

import (
	_ "embed"
	"math"
	"math/bits"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/rowwise"
	"github.com/clew/clew/internal/simd/philox"
)

//go:embed ptx/random.ptx
var randomPTX string

// A Stream is a source of random numbers. A number is a function (Philox) of the stream, a step, and its own
// row and column, so it does not depend on the batch's size, the threads or the device.
//
// Ops take the step as an int64 scalar node; add one to it for new numbers. Give each use its own ID.
type Stream struct {
	Seed uint64 // the generator's key
	ID   uint8  // keeps apart the streams of one seed
}

// maxDraws bounds the draws of one row and step, which share a counter word with the stream's ID.
const maxDraws = 1 << 24

func (s Stream) block(step int64, row, draw int) [4]uint32 {
	return philox.Block(s.Seed, [4]uint32{uint32(row), uint32(s.ID)<<24 | uint32(draw), uint32(step), uint32(step >> 32)})
}

func stepOf(b graph.Buffer) *int64 { return &graph.Data[int64](b)[0] }

// Uniform returns (rows, columns) values in [0, 1).
func Uniform(s Stream, step *G.Node, rows, columns int) (*G.Node, error) {
	return constantOp("Uniform", func(b *builder, in []value) value {
		b.Expect("the step", in[0], tensor.Int64)
		b.Check(columns <= maxDraws, "%d columns are too many: the limit is %d", columns, maxDraws)
		return launch(b, uniformKernel{s, columns}, of(f32, rows, columns), in...)
	}, input{"the step", step})
}

type uniformKernel struct {
	stream  Stream
	columns int
}

func (uniformKernel) RowUse() rowwise.Use { return rowwise.Use{} }

func (k uniformKernel) CPU(args graph.Args) []graph.Task {
	step, out := stepOf(args.In[0]), floats(args.Out[0])
	return forEach(len(out)/k.columns, 15+4*k.columns, func(row int) {
		var words [4]uint32
		for j := range k.columns {
			if j%4 == 0 {
				words = k.stream.block(*step, row, j/4)
			}
			out[row*k.columns+j] = philox.Float32(words[j%4])
		}
	})
}

func (k uniformKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	step, out := args.In[0], args.Out[0]
	rows := count32(out) / k.columns
	return threadPerItem(randomPTX, "uniform", rows*groupsOf(4, k.columns), out, step, k.stream.Seed, int(k.stream.ID), rows, k.columns)
}

// Shuffle maps int32 indices through a random permutation of 0 to n-1, which the stream and step choose.
// Its cost is that of the indices, whatever n is. An index that is out of range gives -1.
func Shuffle(s Stream, step, indices *G.Node, n int) (*G.Node, error) {
	return constantOp("Shuffle", func(b *builder, in []value) value {
		b.Expect("the step", in[0], tensor.Int64)
		b.Check(in[1].Dtype() == i32, "the indices are %v, want int32", in[1].Dtype())
		b.Check(0 < n && n <= math.MaxInt32, "cannot shuffle %d items", n)
		return launch(b, shuffleKernel{s, n}, of(i32, in[1].Shape()...), in...)
	}, input{"the step", step}, input{"the indices", indices})
}

// shuffleKernel is a Feistel network over the next power of four, applied again until it lands below n.
type shuffleKernel struct {
	stream Stream
	n      int
}

const shuffleRounds = 6

// halfBits is the width of each half of the network. Halves of under three bits mix poorly.
func (k shuffleKernel) halfBits() int { return max((bits.Len(uint(k.n-1))+1)/2, 3) }

func (shuffleKernel) RowUse() rowwise.Use { return rowwise.Use{In: []int{1}} }

func (k shuffleKernel) CPU(args graph.Args) []graph.Task {
	step, indices, out := stepOf(args.In[0]), ints(args.In[1]), ints(args.Out[0])
	half := k.halfBits()
	low := uint32(1)<<half - 1
	// The rounds have few inputs when n is small, so their results are remembered, plus 1.
	remembered := 0
	if 1<<half <= len(out) {
		remembered = shuffleRounds << half
	}
	return []graph.Task{{Items: len(out), Cost: 100, Scratch: remembered, Run: func(scratch []float32, lo, hi int) {
		known := memory.As[uint32](scratch)
		clear(known)
		mix := func(round int, right uint32) uint32 {
			at := round<<half | int(right)
			if len(known) > 0 && known[at] > 0 {
				return known[at] - 1
			}
			mixed := k.stream.block(*step, int(right), round)[0] & low
			if len(known) > 0 {
				known[at] = mixed + 1
			}
			return mixed
		}
		for i := lo; i < hi; i++ {
			x := uint32(indices[i])
			if x >= uint32(k.n) {
				out[i] = -1
				continue
			}
			for again := true; again; again = x >= uint32(k.n) {
				left, right := x>>half, x&low
				for round := range shuffleRounds {
					left, right = right, left^mix(round, right)
				}
				x = left<<half | right
			}
			out[i] = int32(x)
		}
	}}}
}

func (k shuffleKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	step, indices, out := args.In[0], args.In[1], args.Out[0]
	return threadPerItem(randomPTX, "shuffle", count32(out),
		out, step, indices, k.stream.Seed, int(k.stream.ID), count32(out), k.n, k.halfBits(), shuffleRounds)
}
