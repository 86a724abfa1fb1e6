package ops

import (
	_ "embed"
	"errors"
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/simd"
)

//go:embed ptx/clip.ptx
var clipPTX string

// ClipGradients returns the joint Euclidean norm of the gradients, and the factor, at most 1, that brings it
// down to maxNorm. AdamW applies the factor as it reads the gradients, which saves a pass over them.
func ClipGradients(gradients []*G.Node, maxNorm float32) (factor, norm *G.Node, err error) {
	if len(gradients) == 0 {
		return nil, nil, errors.New("ClipGradients: there are no gradients")
	}
	if !(maxNorm > 0) {
		return nil, nil, fmt.Errorf("ClipGradients: the largest norm is %v, and must be positive", maxNorm)
	}
	norm, err = constantOp("GradientNorm", func(b *builder, in []value) value {
		pieces := 0
		for i, g := range in {
			b.Check(g.Dtype() == f32, "gradient %d is %v, want float32", i, g.Dtype())
			pieces += groupsOf(pieceLen, g.Size())
		}
		return b.Call(graph.Call{Kernel: normKernel{}, In: in, Out: []graph.Type{of(f32), workspace(2 * pieces)}})[0]
	}, numbered("gradient", gradients)...)
	if err != nil {
		return nil, nil, err
	}
	factor, err = constantOp("ClipGradients", func(b *builder, in []value) value {
		a := algebra{b, f32}
		// The 1e-6 is PyTorch's.
		return b.Map(graph.Min, a.div(a.number(float64(maxNorm)), a.add(in[0], a.number(1e-6))), a.number(1))
	}, input{"the norm", norm})
	return factor, norm, err
}

type normKernel struct{}

func (normKernel) CPU(args graph.Args) []graph.Task {
	pieces, norm, sums := piecesOf(args.In), floats(args.Out[0]), graph.Data[float64](args.Out[1])
	return append(
		forEach(len(pieces), pieceLen/8, func(i int) { sums[i] = simd.SumSquares(pieces[i].in(args.In)) }),
		forEach(1, 0, func(int) {
			total := 0.0
			for _, sum := range sums {
				total += sum
			}
			norm[0] = float32(math.Sqrt(total))
		})...,
	)
}

func (normKernel) CUDA(args graph.CUDAArgs) []graph.Launch {
	pieces, norm, sums := piecesOnCUDA(args.In), args.Out[0], args.Out[1]
	var table []uint64 // of Piece, in clip.cu
	for _, p := range pieces {
		table = append(table, graph.Slots(p.address(args.In), p.hi-p.lo)...)
	}
	return []graph.Launch{
		exactGrid(clipPTX, "norm_pieces", len(pieces), sums, args.Table(table)),
		exactGrid(clipPTX, "norm_total", 1, norm, sums, len(pieces)),
	}
}
