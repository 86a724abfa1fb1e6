package ops

import (
	_ "embed"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
)

//go:embed ptx/scatter.ptx
var scatterPTX string

// ScatterSet overwrites state[indices[i]] with rows[i] for each i, and returns the next version. It touches no other
// row, so its cost does not depend on the size of the state.
//
// The indices are int32, of any shape, and rows has that shape followed by the shape of a row. Of repeated
// indices, the last in C order wins. One that is out of range, as any negative one is, writes nothing.
//
// A scatter does not fuse. On CUDA it sorts the indices and then writes, with no atomics: two launches for up to 256
// indices, and one more for each factor of 16. Setting a single row is one launch.
func ScatterSet(state, indices, rows *G.Node) (*G.Node, error) {
	return scatter("ScatterSet", state, indices, rows, func(_ *builder, in []value) graph.Kernel {
		if in[1].Size() == 1 { // nothing to sort
			return newSetRowKernel(in[0], in[2])
		}
		return scatterSetKernel{in[0].Shape()[0]}
	})
}

// ScatterAdd is ScatterSet, but adds each row to the state, which holds floats or integers. The rows of repeated
// indices are all added, one at a time in C order, so the bits are the same on every device and with any number of
// threads. Integers wrap.
// The additions to one element are serial, so it is slowest when most indices are equal.
func ScatterAdd(state, indices, rows *G.Node) (*G.Node, error) {
	return scatter("ScatterAdd", state, indices, rows, func(b *builder, in []value) graph.Kernel {
		dtype := in[0].Dtype()
		_, known := scatterAdders[dtype]
		b.Check(known, "the state is %v, want float32, float64, int32 or int64", dtype)
		return scatterAddKernel{in[0].Shape()[0], dtype}
	})
}

func scatter(name string, state, indices, rows *G.Node, kernel func(b *builder, in []value) graph.Kernel) (*G.Node, error) {
	return constantOp(name, func(b *builder, in []value) value {
		shape := in[0].Shape()
		b.Check(len(shape) > 0, "the state is a scalar, and has no rows")
		b.Check(in[1].Dtype() == i32, "the indices are %v, want int32", in[1].Dtype())
		b.Check(in[1].Size() <= math.MaxInt32, "%d indices are too many", in[1].Size())
		b.Expect("rows", in[2], in[0].Dtype(), append(in[1].Shape(), shape[1:]...)...)
		return b.Call(graph.Call{Kernel: kernel(b, in), State: in[:1], In: in[1:]})[0]
	}, input{"the state", state}, input{"the indices", indices}, input{"the rows", rows})
}

type scatterSetKernel struct{ rows int }

func (k scatterSetKernel) CPU(args graph.Args) []graph.Task {
	return scatterColumns(k.rows, args, 1, func(dst, src []byte) { copy(dst, src) })
}

func (k scatterSetKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	state, count, values := args.State[0], count32(args.In[0]), args.In[1]
	unit := copyUnit(values.Bytes/count, state, values)
	width := values.Bytes / count / unit
	keys, sort := sortIndices(args, args.In[0])
	return append(sort, threadPerItem(scatterPTX, "scatter_set", count*width, state, keys, values, count, k.rows, width, unit)...)
}

// scatterAdders holds the CPU's loop and the CUDA kernel for each dtype.
var scatterAdders = map[tensor.Dtype]struct {
	loop  func(rows int, args graph.Args, elementBytes int) []graph.Task
	entry string
}{
	tensor.Float32: {scatterSums[float32], "scatter_add_f32"},
	tensor.Float64: {scatterSums[float64], "scatter_add_f64"},
	tensor.Int32:   {scatterSums[int32], "scatter_add_i32"},
	tensor.Int64:   {scatterSums[int64], "scatter_add_i64"},
}

type scatterAddKernel struct {
	rows  int
	dtype tensor.Dtype
}

func (k scatterAddKernel) CPU(args graph.Args) []graph.Task {
	return scatterAdders[k.dtype].loop(k.rows, args, int(k.dtype.Size()))
}

func (k scatterAddKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	state, count, values := args.State[0], count32(args.In[0]), args.In[1]
	width := values.Bytes / count / int(k.dtype.Size())
	keys, sort := sortIndices(args, args.In[0])
	return append(sort, threadPerItem(scatterPTX, scatterAdders[k.dtype].entry, count*width, state, keys, values, count, k.rows, width)...)
}

func scatterSums[T float32 | float64 | int32 | int64](rows int, args graph.Args, elementBytes int) []graph.Task {
	return scatterColumns(rows, args, elementBytes, func(dst, src []T) {
		dst = dst[:len(src)]
		for i, x := range src {
			dst[i] += x
		}
	})
}

// scatterColumns shares the work by bands of columns. Each goes through all the indices, which fixes the order of
// the writes to any one element.
func scatterColumns[T any](rows int, args graph.Args, elementBytes int, write func(dst, src []T)) []graph.Task {
	const bandBytes = 4096
	state, indices, values := graph.Data[T](args.State[0]), ints(args.In[0]), graph.Data[T](args.In[1])
	width, band := len(values)/len(indices), bandBytes/elementBytes
	return forEach(groupsOf(band, width), len(indices)*(5+min(width, band)*elementBytes/16), func(item int) {
		lo, hi := item*band, min((item+1)*band, width)
		for i, index := range indices {
			if row := int(index); 0 <= row && row < rows {
				write(state[row*width+lo:row*width+hi], values[i*width+lo:i*width+hi])
			}
		}
	})
}

// sortIndices returns the launches that sort indices, and the address of the keys that they leave. It is a merge
// sort with few and wide passes, since each is a launch: one up to 256 indices, and three up to 65,536.
func sortIndices(args graph.CUDAArgs, indices graph.CUDABuffer) (keys uint64, launches []graph.Launch) {
	const keyBytes, firstRun, ways = 8, 256, 16
	count := count32(indices)
	keys = args.Scratch(2 * count * keyBytes)
	spare := keys + uint64(count*keyBytes)
	launches = threadPerItem(scatterPTX, "scatter_sort", count, keys, indices, count, firstRun)
	for run := firstRun; run < count; run *= ways {
		launches = append(launches, threadPerItem(scatterPTX, "scatter_merge", count, spare, keys, count, run, run*ways)...)
		keys, spare = spare, keys
	}
	return keys, launches
}
