package ops

import (
	_ "embed"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/rowwise"
)

//go:embed ptx/symmetry.ptx
var symmetryPTX string

// Symmetries is the number of ways to turn and mirror a cube. Symmetry 0 changes nothing, and a number
// outside 0 to 47 counts as 0.
//
// Symmetry s negates component a of an offset if bit a of s is set, and then moves the three components to the
// axes that permutation s/8 lists, the permutations of 0, 1, 2 being in lexicographic order.
const Symmetries = 48

// A symmetry takes a step along axis a of a patch to sign[a] steps along axis[a] of the volume.
type symmetry struct {
	axis [3]int
	sign [3]int32
}

var symmetries = func() (all [Symmetries]symmetry) {
	orders := [6][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}
	for i := range all {
		all[i].axis = orders[i/8]
		for a := range 3 {
			all[i].sign[a] = 1 - 2*int32(i>>a&1)
		}
	}
	return all
}()

func symmetryOf(number int32) *symmetry {
	if number < 0 || number >= Symmetries {
		number = 0
	}
	return &symmetries[number]
}

// Orient turns (N, 3) int32 offsets in a patch that is seen through each lane's symmetry into offsets in the volume.
func Orient(offsets, symmetries *G.Node) (*G.Node, error) {
	return constantOp("Orient", func(b *builder, in []value) value {
		shape := b.Expect("offsets", in[0], i32, -1, 3)
		b.Expect("symmetries", in[1], i32, shape[0])
		return launch(b, orientKernel{}, of(i32, shape...), in...)
	}, input{"offsets", offsets}, input{"symmetries", symmetries})
}

// inverses holds the number of the symmetry that undoes each.
var inverses = func() *tensor.Dense {
	numbers := make([]int32, Symmetries)
	for i, s := range symmetries {
		var back symmetry
		for a, axis := range s.axis {
			back.axis[axis], back.sign[axis] = a, s.sign[a]
		}
		numbers[i] = int32(slices.Index(symmetries[:], back))
	}
	return tensor.New(tensor.WithShape(Symmetries), tensor.WithBacking(numbers))
}()

// InverseOrient undoes [Orient]: it turns (N, 3) int32 offsets in the volume into offsets in each lane's patch.
func InverseOrient(offsets, symmetries *G.Node) (*G.Node, error) {
	return constantOp("InverseOrient", func(b *builder, in []value) value {
		shape := b.Expect("offsets", in[0], i32, -1, 3)
		b.Expect("symmetries", in[1], i32, shape[0])
		back := launch(b, takeKernel{Symmetries}, of(i32, shape[0]), b.Const(inverses), in[1])
		return launch(b, orientKernel{}, of(i32, shape...), in[0], back)
	}, input{"offsets", offsets}, input{"symmetries", symmetries})
}

type orientKernel struct{}

func (orientKernel) RowUse() rowwise.Use { return rowwise.Use{In: []int{0, 1}} }

func (orientKernel) CPU(args graph.Args) []graph.Task {
	offsets, numbers, out := voxels(args.In[0]), ints(args.In[1]), voxels(args.Out[0])
	return forEach(len(out), 5, func(lane int) {
		s := symmetryOf(numbers[lane])
		for a, offset := range offsets[lane] {
			out[lane][s.axis[a]] = s.sign[a] * offset
		}
	})
}

func (orientKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	offsets, numbers, out := args.In[0], args.In[1], args.Out[0]
	return threadPerItem(symmetryPTX, "orient", count32(numbers), out, offsets, numbers, count32(numbers))
}
