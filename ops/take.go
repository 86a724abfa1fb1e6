package ops

import (
	_ "embed"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/take.ptx
var takePTX string

// Take returns the rows of a table at int32 indices of any shape. An index that is out of range gives zeros.
// The gradient of a row that is taken several times is the sum.
func Take(table, indices *G.Node) (*G.Node, error) {
	return apply(graph.Op{
		Name: "Take",
		Lower: func(b *builder, in []value) value {
			shape := in[0].Shape()
			b.Check(len(shape) > 0, "the table is a scalar, and has no rows")
			b.Check(in[1].Dtype() == i32, "the indices are %v, want int32", in[1].Dtype())
			return launch(b, takeKernel{shape[0]}, of(in[0].Dtype(), append(in[1].Shape(), shape[1:]...)...), in...)
		},
		Grad: func(_ int, in []*G.Node, _, grad *G.Node) (*G.Node, error) {
			shape := in[0].Shape()
			return gradientOp("TakeGrad", func(b *builder, v []value) value {
				return launch(b, takeGradKernel{shape[0], v[0].Dtype() == f32}, of(v[0].Dtype(), shape...), v...)
			}, grad, in[1])
		},
	}, input{"the table", table}, input{"the indices", indices})
}

type takeKernel struct{ rows int }

func (takeKernel) RowUse() rowwise.Use { return rowwise.Use{In: []int{1}} }

func (k takeKernel) CPU(args graph.Args) []graph.Task {
	table, indices, out := graph.Data[byte](args.In[0]), ints(args.In[1]), graph.Data[byte](args.Out[0])
	width := len(table) / k.rows
	return forEach(len(indices), 5+width/16, func(i int) {
		dst := out[i*width : (i+1)*width]
		if row := int(indices[i]); 0 <= row && row < k.rows {
			copy(dst, table[row*width:])
		} else {
			clear(dst)
		}
	})
}

func (k takeKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	table, indices, out := args.In[0], args.In[1], args.Out[0]
	rowBytes := table.Bytes / k.rows
	unit := copyUnit(rowBytes, out, table)
	return threadPerItem(takePTX, "take", out.Bytes/unit, out, table, indices, count32(indices), k.rows, rowBytes/unit, unit)
}

type takeGradKernel struct {
	rows   int
	single bool // float32, and not float64
}

func (k takeGradKernel) CPU(args graph.Args) []graph.Task {
	if k.single {
		return addRows[float32](k.rows, args)
	}
	return addRows[float64](k.rows, args)
}

func (k takeGradKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	grad, indices, out := args.In[0], args.In[1], args.Out[0]
	entry, width := "take_grad_f32", count32(out)/k.rows
	if !k.single {
		entry, width = "take_grad_f64", width/2
	}
	return warpPerItem(takePTX, entry, k.rows*groupsOf(warpThreads, width), out, grad, indices, count32(indices), k.rows, width)
}

// addRows is one item, since the order of the sums must be fixed.
func addRows[T float32 | float64](rows int, args graph.Args) []graph.Task {
	grad, indices, out := graph.Data[T](args.In[0]), ints(args.In[1]), graph.Data[T](args.Out[0])
	width := len(out) / rows
	return forEach(1, 0, func(int) {
		clear(out)
		for i, row := range indices {
			if 0 <= row && int(row) < rows {
				for j, x := range grad[i*width : (i+1)*width] {
					out[int(row)*width+j] += x
				}
			}
		}
	})
}
