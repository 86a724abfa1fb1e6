package lanes

import (
	"fmt"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
)

// The structs here have twins in state.cuh, and live in tensors of int32.

// A row is one streamline of the chunk.
type row struct {
	index, offset   int64 // its seed's index, and where its points begin in the output
	key             int64 // of its random numbers
	seed, direction [3]float32
	branch          int32    // which of its seed's streamlines it is
	steps, stops    [2]int32 // by half: forward, then backward
	size            int32    // its points in the output; 0 if it is dropped
}

// A lane is a streamline under way.
type lane struct {
	index, key             int64
	lengthMM, firmLengthMM float64 // "firm" leaves out the tentative points at the end
	point, heading, back   [3]float32
	active, row, branch    int32
	half                   int32
	steps, firmSteps, kept int32
	marks, firmMarks       uint32 // of the regions that it has been in
}

// An entry is a point in the pool. Its place counts from the seed, and is negative in the backward half.
type entry struct {
	row, place int32
	point      [3]float32
}

// Counts say how far a chunk has got.
type Counts struct {
	Rows, Next, Finished int64 // streamlines begun, the next to give to a lane, and those done with in this pass
	Pooled               int64 // points offered to the pool, which may be more than it holds
	TooShort, TooLong    int64
	Rejected             int64 // by the regions
	Streamlines, Points  int64 // in the output; set by Index
	Replay, Window       int64 // whether this is a later pass, and the first point of the output that it keeps
}

// A Record describes a streamline of the output.
type Record struct {
	Index, Offset int64
	Stops         [2]int32 // at its first point and its last
}

// MaxBranches is the most streamlines that one seed can start, since a byte of the random counter holds the branch.
const MaxBranches = 256

// State is what the programs of one device share.
type State struct {
	Rows, Lanes, Pool int

	counts, rows, lanes, pool *tensor.Dense
	fetched                   []G.Value // kept so that Counts allocates nothing
}

// NewState returns the state for a table, lanes and a pool of the given sizes.
func NewState(rows, lanes, pool int) (*State, error) {
	if err := memory.CheckFits(rows*4*wordsOf[row]() + lanes*4*wordsOf[lane]() + pool*4*wordsOf[entry]()); err != nil {
		return nil, fmt.Errorf("use a smaller chunk: %w", err)
	}
	counts := tensorOf[Counts](1)
	return &State{rows, lanes, pool, counts, tensorOf[row](rows), tensorOf[lane](lanes), tensorOf[entry](pool), []G.Value{counts}}, nil
}

func wordsOf[T any]() int { return int(unsafe.Sizeof(*new(T))) / 4 }

func tensorOf[T any](n int) *tensor.Dense {
	return tensor.New(tensor.WithShape(n, wordsOf[T]()), tensor.WithBacking(memory.Zeros[int32](n*wordsOf[T]())))
}

// Counts waits for the device and returns the counts.
func (s *State) Counts(d graph.Device) (Counts, error) {
	err := d.Fetch(s.fetched...)
	return memory.As[Counts](s.counts.Int32s())[0], err
}

// Nodes are the first versions of a State in one graph, which may hold one op that writes it.
type Nodes struct {
	state                     *State
	counts, rows, lanes, pool *G.Node
}

// In puts the state in a graph.
func (s *State) In(g *G.ExprGraph) Nodes {
	return Nodes{s, graph.Input(g, "counts", s.counts), graph.Input(g, "streamlines", s.rows),
		graph.Input(g, "lanes", s.lanes), graph.Input(g, "point pool", s.pool)}
}

func apply(name string, lower func(b *graph.Builder, in []graph.Value) graph.Value, in ...*G.Node) (*G.Node, error) {
	return graph.Apply(graph.Op{Name: name, Lower: lower}, in...)
}

func of(dtype tensor.Dtype, shape ...int) graph.Type { return graph.Type{Dtype: dtype, Shape: shape} }

// serial is a kernel's only task on the CPU. A lane costs a few nanoseconds, and threads work on separate chunks.
func serial(run func()) []graph.Task {
	return []graph.Task{{Items: 1, Run: func([]float32, int, int) { run() }}}
}

// blockThreads is as in threads.cuh, and maxBlocks fills any device.
const blockThreads, maxBlocks = 256, 1 << 12

func threadPerItem(ptx, entry string, items int, params ...any) []graph.Launch {
	blocks := min((items+blockThreads-1)/blockThreads, maxBlocks)
	return []graph.Launch{{PTX: ptx, Entry: entry, Grid: [3]int{blocks}, Block: [3]int{blockThreads}, Params: graph.Slots(params...)}}
}

func lengthOf[T any](b graph.CUDABuffer) int { return b.Bytes / (4 * wordsOf[T]()) }

// outputPlace returns where a point of a row lies in the window of the output, or -1 if it is not there.
func (r *row) outputPlace(place int32, window int64, pool int) int64 {
	at := r.offset + int64(r.steps[1]+place) - window
	if r.size == 0 || place > r.steps[0] || -place > r.steps[1] || at < 0 || at >= int64(pool) {
		return -1
	}
	return at
}
