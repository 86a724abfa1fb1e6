package lanes

import (
	_ "embed"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

//go:embed ptx/begin.ptx
var beginPTX string

// Begin makes the table of a chunk's streamlines, and empties the lanes and the pool.
// points: (S, 3). indices: (S) int64, negative where there is no seed. keys: (S) int64. directions: (S, K, 3). counts: (S) int32.
func (n Nodes) Begin(points, indices, keys, directions, counts *G.Node) (*G.Node, error) {
	return apply("BeginStreamlines", func(b *graph.Builder, in []graph.Value) graph.Value {
		seeds := b.Expect("the seeds", in[3], tensor.Float32, -1, 3)[0]
		b.Expect("Directions", in[5], tensor.Float32, seeds, n.state.Rows/seeds, 3)
		b.Expect("Counts", in[6], tensor.Int32, seeds)
		zero := b.Scalar(tensor.Int32, 0)
		counts := b.Map(graph.Min, b.Map(graph.Max, in[6], zero), b.Scalar(tensor.Int32, float64(n.state.Rows/seeds)))
		counts = b.Map(graph.Select, b.Map(graph.Less, in[4], b.Scalar(tensor.Int64, 0)), zero, counts)
		return b.Call(graph.Call{Kernel: beginKernel{}, State: in[:3], In: []graph.Value{in[3], in[4], in[5], prefixSum(b, counts), in[7]}})[0]
	}, n.counts, n.rows, n.lanes, points, indices, directions, counts, keys)
}

type beginKernel struct{}

func (beginKernel) CPU(args graph.Args) []graph.Task {
	counts, rows, lanes := &graph.Data[Counts](args.State[0])[0], graph.Data[row](args.State[1]), graph.Data[lane](args.State[2])
	points, indices := graph.Data[[3]float32](args.In[0]), graph.Data[int64](args.In[1])
	directions, firsts := graph.Data[[3]float32](args.In[2]), graph.Data[int64](args.In[3])
	keys, branches := graph.Data[int64](args.In[4]), len(rows)/len(points)
	return serial(func() {
		*counts = Counts{Rows: firsts[len(points)]}
		clear(lanes)
		for s, point := range points {
			for k := range firsts[s+1] - firsts[s] {
				rows[firsts[s]+k] = row{index: indices[s], key: keys[s], seed: point, direction: directions[s*branches+int(k)], branch: int32(k)}
			}
		}
	})
}

func (beginKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	seeds, lanes := lengthOf[int64](args.In[1]), lengthOf[lane](args.State[2])
	return threadPerItem(beginPTX, "lanes_begin", max(seeds, lanes), args.State[0], args.State[1], args.State[2],
		args.In[0], args.In[1], args.In[2], args.In[3], args.In[4], seeds, lengthOf[row](args.State[1])/seeds, lanes)
}

// Replay begins another pass over the table, which pools only the output's points from window, an int64 scalar, on.
func (n Nodes) Replay(window *G.Node) (*G.Node, error) {
	return apply("ReplayStreamlines", func(b *graph.Builder, in []graph.Value) graph.Value {
		b.Expect("the window", in[1], tensor.Int64)
		return b.Call(graph.Call{Kernel: replayKernel{}, State: in[:1], In: in[1:]})[0]
	}, n.counts, window)
}

type replayKernel struct{}

func (replayKernel) CPU(args graph.Args) []graph.Task {
	c, window := &graph.Data[Counts](args.State[0])[0], graph.Data[int64](args.In[0])
	return serial(func() { c.Next, c.Finished, c.Pooled, c.Replay, c.Window = 0, 0, 0, 1, window[0] })
}

func (replayKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	return threadPerItem(beginPTX, "lanes_replay", 1, args.State[0], args.In[0])
}
