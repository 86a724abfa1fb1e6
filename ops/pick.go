package ops

import (
	_ "embed"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

//go:embed ptx/pick.ptx
var pickPTX string

// Pick returns the entries of x at the given indices along one axis, which it keeps. The indices are fixed when the
// node is made, so a run uploads nothing: if they count up by one the result is a view of x, and otherwise they are
// a constant on the device.
//
// An index that is out of range is an error. The gradient of an entry that is picked several times is the sum.
//
// A view takes no launch in an elementwise chain, and is copied only if a kernel needs it contiguous. Any other Pick is
// one launch.
func Pick(x *G.Node, axis int, indices []int) (*G.Node, error) {
	indices = slices.Clone(indices)
	narrow := make([]int32, len(indices))
	consecutive := true
	for i, index := range indices {
		narrow[i], consecutive = int32(index), consecutive && index == indices[0]+i
	}
	return apply(graph.Op{
		Name: "Pick",
		Lower: func(b *builder, in []value) value {
			shape := in[0].Shape()
			checkPick(b, shape, axis, indices)
			if consecutive {
				return b.Slice(in[0], axis, indices[0], indices[0]+len(indices))
			}
			k := pickKernel{pickSizesOf(shape, axis, len(indices))}
			shape[axis] = len(indices)
			return launch(b, k, of(in[0].Dtype(), shape...), in[0], constantInts(b, narrow))
		},
		Grad: func(_ int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			shape := in[0].Shape().Clone()
			starts, positions := invert(indices, shape[axis])
			return gradientOp("PickGrad", func(b *builder, v []value) value {
				k := pickGradKernel{pickSizesOf(shape, axis, len(indices)), v[0].Dtype() == f32}
				return launch(b, k, of(v[0].Dtype(), shape...), v[0], constantInts(b, starts), constantInts(b, positions))
			}, grad)
		},
	}, input{"x", x})
}

func checkPick(b *builder, shape []int, axis int, indices []int) {
	b.Check(0 <= axis && axis < len(shape), "x has shape %v, and no axis %d", shape, axis)
	b.Check(len(indices) > 0, "no indices were given")
	b.Check(max(shape[axis], len(indices)) <= math.MaxInt32, "%d of %d entries are too many", len(indices), shape[axis])
	for _, index := range []int{slices.Min(indices), slices.Max(indices)} {
		b.Check(0 <= index && index < shape[axis], "index %d is out of range for axis %d of shape %v", index, axis, shape)
	}
}

func constantInts(b *builder, data []int32) value {
	return b.Const(tensor.New(tensor.WithShape(len(data)), tensor.WithBacking(data)))
}

// invert lists where each of 0 to length-1 occurs among the indices: i is at positions[starts[i]:starts[i+1]],
// which ascend.
func invert(indices []int, length int) (starts, positions []int32) {
	starts, positions = make([]int32, length+1), make([]int32, len(indices))
	for _, index := range indices {
		starts[index]++
	}
	for i := range length {
		starts[i+1] += starts[i]
	}
	for position, index := range slices.Backward(indices) {
		starts[index]--
		positions[starts[index]] = int32(position)
	}
	return starts, positions
}

// pickSizes sees x as (outer, length, ...) and the result as (outer, count, ...).
type pickSizes struct{ outer, length, count int }

func pickSizesOf(shape []int, axis, count int) pickSizes {
	s := pickSizes{1, shape[axis], count}
	for _, n := range shape[:axis] {
		s.outer *= n
	}
	return s
}

type pickKernel struct{ pickSizes }

func (k pickKernel) CPU(args graph.Args) []graph.Task {
	x, indices, out := graph.Data[byte](args.In[0]), ints(args.In[1]), graph.Data[byte](args.Out[0])
	width := len(x) / (k.outer * k.length)
	return forEach(k.outer*k.count, 5+width/16, func(row int) {
		from := row/k.count*k.length + int(indices[row%k.count])
		copy(out[row*width:(row+1)*width], x[from*width:])
	})
}

func (k pickKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	x, indices, out := args.In[0], args.In[1], args.Out[0]
	rowBytes := x.Bytes / (k.outer * k.length)
	unit := copyUnit(rowBytes, out, x)
	return threadPerItem(pickPTX, "pick", out.Bytes/unit, out, x, indices, k.outer, k.length, k.count, rowBytes/unit, unit)
}

type pickGradKernel struct {
	pickSizes
	single bool // float32, and not float64
}

func (k pickGradKernel) CPU(args graph.Args) []graph.Task {
	if k.single {
		return sumPicks[float32](k.pickSizes, args)
	}
	return sumPicks[float64](k.pickSizes, args)
}

func (k pickGradKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	grad, starts, positions, out := args.In[0], args.In[1], args.In[2], args.Out[0]
	entry, size := "pick_grad_f32", count32(out)
	if !k.single {
		entry, size = "pick_grad_f64", size/2
	}
	return threadPerItem(pickPTX, entry, size, out, grad, starts, positions, k.outer, k.length, k.count, size/(k.outer*k.length))
}

func sumPicks[T float32 | float64](s pickSizes, args graph.Args) []graph.Task {
	grad, starts, positions, out := graph.Data[T](args.In[0]), ints(args.In[1]), ints(args.In[2]), graph.Data[T](args.Out[0])
	width := len(out) / (s.outer * s.length)
	return forEach(s.outer*s.length, 5+width*groupsOf(s.length, s.count), func(row int) {
		sum, index := out[row*width:(row+1)*width], row%s.length
		clear(sum)
		for _, position := range positions[starts[index]:starts[index+1]] {
			from := row/s.length*s.count + int(position)
			for j, x := range grad[from*width : (from+1)*width] {
				sum[j] += x
			}
		}
	})
}
