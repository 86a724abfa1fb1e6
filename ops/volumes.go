package ops

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/files/dtype"
	"github.com/clew/clew/internal/memory"
)

// A voxel is (z, y, x), as the kernels read it from an (..., 3) buffer.
type voxel = [3]int32

func voxels(b graph.Buffer) []voxel { return graph.Data[voxel](b) }

func boxVoxels(size [3]int) int { return size[0] * size[1] * size[2] }

// A grids lists the shapes of several cases.
type grids struct {
	shapes [][3]int
	table  *tensor.Dense // the same, as (cases, 3) int32
}

func newGrids(shapes [][3]int) (grids, error) {
	if len(shapes) == 0 {
		return grids{}, errors.New("there are no cases")
	}
	const longest = math.MaxInt16
	var table []int32
	for i, shape := range shapes {
		for _, n := range shape {
			if n < 1 || n > longest {
				return grids{}, fmt.Errorf("case %d has shape %v: each axis must be from 1 to %d", i, shape, longest)
			}
			table = append(table, int32(n))
		}
		if _, err := dtype.Count(shape[:]); err != nil {
			return grids{}, fmt.Errorf("case %d: %w", i, err)
		}
	}
	return grids{slices.Clone(shapes), tensor.New(tensor.WithShape(len(shapes), 3), tensor.WithBacking(table))}, nil
}

func gridsFor[T any](shapes [][3]int, data [][]T) (grids, error) {
	g, err := newGrids(shapes)
	if err != nil {
		return grids{}, err
	}
	if len(data) != len(shapes) {
		return grids{}, fmt.Errorf("there are %d shapes and %d arrays", len(shapes), len(data))
	}
	for i, s := range shapes {
		if len(data[i]) != boxVoxels(s) {
			return grids{}, fmt.Errorf("case %d has shape %v but %d values", i, s, len(data[i]))
		}
	}
	return g, nil
}

// shapeOf returns the shape of a lane's case. A case that does not exist has no voxels.
func shapeOf(shapes []voxel, index int32) voxel {
	if index < 0 || int(index) >= len(shapes) {
		return voxel{}
	}
	return shapes[index]
}

func inside(v, shape voxel) bool {
	return uint32(v[0]) < uint32(shape[0]) && uint32(v[1]) < uint32(shape[1]) && uint32(v[2]) < uint32(shape[2])
}

// Volumes holds one float32 array for each of several cases.
type Volumes struct {
	grids  grids
	arrays []*tensor.Dense
}

// NewVolumes takes a C-ordered array for each shape. It shares their memory, so leave them unchanged.
func NewVolumes(shapes [][3]int, data [][]float32) (*Volumes, error) {
	g, err := gridsFor(shapes, data)
	if err != nil {
		return nil, fmt.Errorf("NewVolumes: %w", err)
	}
	v := &Volumes{grids: g}
	for _, array := range data {
		memory.PreferHugePages(array)
		v.arrays = append(v.arrays, tensor.New(tensor.WithShape(len(array)), tensor.WithBacking(array)))
	}
	return v, nil
}

// arguments returns what a kernel needs to read the volumes: the shapes, then each array.
func (v *Volumes) arguments(b *builder) []value {
	b.Check(v != nil && v.arrays != nil, "the volumes were not made by NewVolumes")
	args := []value{b.Const(v.grids.table)}
	for _, array := range v.arrays {
		args = append(args, b.Const(array))
	}
	return args
}

// boundVolumes is Volumes inside a kernel.
type boundVolumes struct {
	shapes []voxel
	arrays [][]float32
}

// bindVolumes reads what arguments gave from the front of a list of buffers, and returns the rest.
func bindVolumes(buffers []graph.Buffer) (boundVolumes, []graph.Buffer) {
	v := boundVolumes{shapes: voxels(buffers[0])}
	for _, b := range buffers[1 : 1+len(v.shapes)] {
		v.arrays = append(v.arrays, floats(b))
	}
	return v, buffers[1+len(v.shapes):]
}

// volumesOnCUDA is bindVolumes for a CUDA kernel. It returns the address of a Volumes, as in volumes.cuh.
func volumesOnCUDA(args graph.CUDAArgs, buffers []graph.CUDABuffer) (uint64, []graph.CUDABuffer) {
	shapes, cases := buffers[0], countVoxels(buffers[0])
	arrays := make([]uint64, cases)
	for i := range arrays {
		arrays[i] = buffers[1+i].Address
	}
	return args.Table(graph.Slots(shapes, cases, args.Table(arrays))), buffers[1+cases:]
}
