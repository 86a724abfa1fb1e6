package ops

import (
	_ "embed"
	"errors"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/gather.ptx
var gatherPTX string

// Gather reads each lane's case at voxels, which is (N, 3) for one each or (N, L, 3) for a line each.
// The result has the shape of voxels without its last axis. A voxel outside the case gives 0.
func Gather(v *Volumes, cases, voxels *G.Node) (*G.Node, error) {
	return constantOp("Gather", func(b *builder, in []value) value {
		return launch(b, gatherKernel{}, of(f32, gatheredShape(b, in)...), append(in[:2:2], v.arguments(b)...)...)
	}, input{"cases", cases}, input{"voxels", voxels})
}

// GatherBits is Gather for a binary source. A voxel outside the case gives false.
func GatherBits(source Bits, cases, voxels *G.Node) (*G.Node, error) {
	if isNil(source) {
		return nil, errors.New("GatherBits: the source is nil")
	}
	return constantOp("GatherBits", func(b *builder, in []value) value {
		shape := gatheredShape(b, in)
		layout, args := source.arguments(b, shape[0], in[2:])
		return launch(b, gatherBitsKernel{layout}, of(tensor.Bool, shape...), append(in[:2:2], args...)...)
	}, append([]input{{"cases", cases}, {"voxels", voxels}}, source.inputs()...)...)
}

func gatheredShape(b *builder, in []value) []int {
	lanes := b.Expect("cases", in[0], i32, -1)[0]
	if len(in[1].Shape()) == 2 {
		return b.Expect("voxels", in[1], i32, lanes, 3)[:1]
	}
	return b.Expect("voxels", in[1], i32, lanes, -1, 3)[:2]
}

type gatherKernel struct{}

func (gatherKernel) RowUse() rowwise.Use { return rowwise.Use{In: []int{0, 1}} }

func (gatherKernel) CPU(args graph.Args) []graph.Task {
	cases, points, out := ints(args.In[0]), voxels(args.In[1]), floats(args.Out[0])
	volumes, _ := bindVolumes(args.In[2:])
	perLane := len(points) / len(cases)
	return forEach(len(cases), 10*perLane, func(lane int) {
		shape := shapeOf(volumes.shapes, cases[lane])
		for i := lane * perLane; i < (lane+1)*perLane; i++ {
			out[i] = 0
			if p := points[i]; inside(p, shape) {
				out[i] = volumes.arrays[cases[lane]][(int(p[0])*int(shape[1])+int(p[1]))*int(shape[2])+int(p[2])]
			}
		}
	})
}

func (gatherKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	volumes, _ := volumesOnCUDA(args, args.In[2:])
	return gatherLaunch("gather", args, volumes)
}

type gatherBitsKernel struct{ layout bitsLayout }

func (k gatherBitsKernel) RowUse() rowwise.Use { return rowwise.Use{In: k.layout.byRow(2)} }

func (k gatherBitsKernel) CPU(args graph.Args) []graph.Task {
	cases, points, out := ints(args.In[0]), voxels(args.In[1]), graph.Data[bool](args.Out[0])
	source := k.layout.bind(args.In[2:])
	perLane := len(points) / len(cases)
	return forEach(len(cases), 10+5*perLane, func(lane int) {
		volume := source.volume(lane, cases[lane])
		for i := lane * perLane; i < (lane+1)*perLane; i++ {
			out[i] = volume.at(points[i])
		}
	})
}

func (k gatherBitsKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	return gatherLaunch("gather_bits", args, k.layout.onCUDA(args, args.In[2:]))
}

func gatherLaunch(entry string, args graph.CUDAArgs, source uint64) []graph.Launch {
	cases, points := args.In[0], args.In[1]
	n := countVoxels(points)
	return threadPerItem(gatherPTX, entry, n, args.Out[0], cases, points, source, n, n/count32(cases))
}
