package lanes

import (
	_ "embed"
	"errors"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd/philox"
)

//go:embed ptx/view.ptx
var viewPTX string

// A View is the lanes as a getter sees them. See track.Lanes.
type View struct{ Points, Headings, Active, Fresh, Backward, Steps, Kept, Seed, Branch *G.Node }

// View returns the lanes' fields, all from one launch.
func (n Nodes) View() (v View, err error) {
	l := n.state.Lanes
	vector, flag, count := of(tensor.Float32, l, 3), of(tensor.Bool, l), of(tensor.Int32, l)
	for i, field := range []**G.Node{&v.Points, &v.Headings, &v.Active, &v.Fresh, &v.Backward, &v.Steps, &v.Kept, &v.Seed, &v.Branch} {
		node, failed := apply("ViewLanes", func(b *graph.Builder, in []graph.Value) graph.Value {
			return b.Call(graph.Call{Kernel: viewKernel{}, In: in, Out: []graph.Type{vector, vector, flag, flag, flag, count, count, of(tensor.Int64, l), count}})[i]
		}, n.lanes)
		*field, err = node, errors.Join(err, failed)
	}
	return v, err
}

type viewKernel struct{}

func (viewKernel) CPU(args graph.Args) []graph.Task {
	lanes, points, headings := graph.Data[lane](args.In[0]), graph.Data[[3]float32](args.Out[0]), graph.Data[[3]float32](args.Out[1])
	active, fresh, backward := graph.Data[bool](args.Out[2]), graph.Data[bool](args.Out[3]), graph.Data[bool](args.Out[4])
	steps, kept := graph.Data[int32](args.Out[5]), graph.Data[int32](args.Out[6])
	seeds, branches := graph.Data[int64](args.Out[7]), graph.Data[int32](args.Out[8])
	return serial(func() {
		for i := range lanes {
			l := &lanes[i]
			points[i], headings[i], steps[i], kept[i] = l.point, l.heading, l.steps, l.kept
			seeds[i], branches[i] = l.index, l.branch
			active[i], fresh[i], backward[i] = l.active != 0, l.active != 0 && l.half|l.steps == 0, l.half != 0
		}
	})
}

func (viewKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	o, lanes := args.Out, lengthOf[lane](args.In[0])
	return threadPerItem(viewPTX, "lanes_view", lanes, o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7], o[8], args.In[0], lanes)
}

// maxColumns bounds a step's random numbers, which share a counter word with the branch.
const maxColumns = 1 << 24

// Random returns (L, columns) values in [0, 1), keyed by seed and by each lane's key, branch, half and step.
func (n Nodes) Random(seed uint64, columns int) (*G.Node, error) {
	return apply("Random", func(b *graph.Builder, in []graph.Value) graph.Value {
		b.Check(0 < columns && columns <= maxColumns, "cannot draw %d numbers a step: ask for 1 to %d", columns, maxColumns)
		return b.Call(graph.Call{Kernel: randomKernel{seed, columns}, In: in, Out: []graph.Type{of(tensor.Float32, n.state.Lanes, columns)}})[0]
	}, n.lanes)
}

type randomKernel struct {
	seed    uint64
	columns int
}

func (k randomKernel) CPU(args graph.Args) []graph.Task {
	lanes, out := graph.Data[lane](args.In[0]), graph.Data[float32](args.Out[0])
	return serial(func() {
		for i := range lanes {
			l := &lanes[i]
			var words [4]uint32
			for j := range k.columns {
				if j%4 == 0 && l.active != 0 {
					words = philox.Block(k.seed, [4]uint32{uint32(2*l.steps + l.half), uint32(l.branch)<<24 | uint32(j/4), uint32(l.key), uint32(l.key >> 32)})
				}
				out[i*k.columns+j] = philox.Float32(words[j%4])
			}
		}
	})
}

func (k randomKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	lanes := lengthOf[lane](args.In[0])
	return threadPerItem(viewPTX, "lanes_random", lanes*((k.columns+3)/4), args.Out[0], args.In[0], k.seed, lanes, k.columns)
}
