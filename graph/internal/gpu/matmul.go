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
	shape := tile.ShapeFor(k.M, k.N, k.K)
	split := tile.NewSplit(shape, shape.Tiles(k.M, k.N), k.K)
	multiply := func(c, bias uint64, relu bool) cudadriver.Launch {
		return split.Launch(matMulPTX, "matmul_"+choose(k.TransA, "t", "n")+choose(k.TransB, "t", "n"), args.TF32,
			Slots(c, args.In[0], args.In[1], bias, k.M, k.N, k.K, relu))
	}
	c, bias := args.Out[0].Address, biasAddress(args)
	if split.Parts == 1 {
		return []cudadriver.Launch{multiply(c, bias, k.ReLU)}
	}

	partial := args.Scratch(split.Parts * args.Out[0].Bytes)
	sum := cudadriver.Launch{PTX: matMulPTX, Entry: "matmul_sum", Params: Slots(c, partial, bias, split.Parts, k.M*k.N, k.N, k.ReLU)}
	sum.Grid, sum.Block = tile.SumLaunch(split.Parts, k.M*k.N)
	return []cudadriver.Launch{multiply(partial, 0, false), sum}
}

func (k matMul64) Launches(args Args) []cudadriver.Launch {
	return []cudadriver.Launch{loopLaunch(matMulPTX, "matmul_f64", ceilDiv(k.M*k.N, blockThreads),
		args.Out[0], args.In[0], args.In[1], biasAddress(args), k.M, k.N, k.K,
		choose(k.TransA, 1, k.K), choose(k.TransA, k.M, 1), choose(k.TransB, 1, k.N), choose(k.TransB, k.K, 1))}
}
