package gpu

import (
	_ "embed"

	"github.com/clew/clew/internal/gpu/cudadriver"
	"github.com/clew/clew/internal/gpu/tile"
)

//go:embed ptx/matmul.ptx
var matMulPTX string

// biasAddress is 0 for a product with no bias.
func biasAddress(args Args) uint64 {
	if len(args.In) < 3 {
		return 0
	}
	return args.In[2].Address
}

func (k matMul32) Launches(args Args) []cudadriver.Launch {
	shape := k.tileShape()
	tiles := shape.Tiles(k.M, k.N)
	split := tile.NewSplit(tiles, k.K)
	multiply := func(c, bias uint64, relu bool) cudadriver.Launch {
		return cudadriver.Launch{
			PTX:   matMulPTX,
			Entry: shape.Entry("matmul_"+choose(k.TransA, "t", "n")+choose(k.TransB, "t", "n"), args.TF32),
			Grid:  [3]int{tiles, split.Parts}, Block: [3]int{tile.Threads},
			Params: Slots(c, args.In[0], args.In[1], bias, k.M, k.N, k.K, split.Depth, relu),
		}
	}
	c, bias := args.Out[0].Address, biasAddress(args)
	if split.Parts == 1 {
		return []cudadriver.Launch{multiply(c, bias, k.ReLU)}
	}

	partial := args.Scratch(split.Parts * args.Out[0].Bytes)
	sum := cudadriver.Launch{PTX: matMulPTX, Entry: "matmul_sum", Params: Slots(c, partial, bias, split.Parts, k.M*k.N, k.N, k.ReLU)}
	sum.Grid, sum.Block = split.SumLaunch(k.M * k.N)
	return []cudadriver.Launch{multiply(partial, 0, false), sum}
}

func (k matMul32) tileShape() tile.Shape {
	switch {
	case k.N <= 16:
		return tile.Shape{Rows: 128, Cols: 16}
	case min(k.M, k.N) <= 128:
		return tile.Shape{Rows: 64, Cols: 64}
	}
	return tile.Shape{Rows: 128, Cols: 128}
}

func (k matMul64) Launches(args Args) []cudadriver.Launch {
	return []cudadriver.Launch{loopLaunch(matMulPTX, "matmul_f64", ceilDiv(k.M*k.N, blockThreads),
		args.Out[0], args.In[0], args.In[1], biasAddress(args), k.M, k.N, k.K,
		choose(k.TransA, 1, k.K), choose(k.TransA, k.M, 1), choose(k.TransB, 1, k.N), choose(k.TransB, k.K, 1))}
}
