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

func (k matMul32) split(args Args) tile.Split {
	wide := (args.In[0].Address|args.In[1].Address)%16 == 0 && (choose(k.TransA, k.M, k.K)|choose(k.TransB, k.K, k.N))%4 == 0
	if split, suits := tile.StagedSplit(k.M, k.N, k.K); suits && wide && args.TF32 {
		return split
	}
	shape := tile.ShapeFor(k.M, k.N, k.K)
	return tile.NewSplit(shape, shape.Tiles(k.M, k.N), k.K)
}

func (k matMul32) Launches(args Args) []cudadriver.Launch {
	split := k.split(args)
	multiply := func(c uint64, finish []uint64) cudadriver.Launch {
		return split.Launch(matMulPTX, "matmul_"+choose(k.TransA, "t", "n")+choose(k.TransB, "t", "n"), args.TF32,
			append(Slots(c, args.In[0], args.In[1], k.M, k.N, k.K), finish...))
	}
	c, finish := args.Out[0].Address, Slots(biasAddress(args), k.ReLU, 0)
	if k.ReLUGrad {
		finish = Slots(0, false, args.In[2])
	}
	if split.Parts == 1 {
		return []cudadriver.Launch{multiply(c, finish)}
	}

	partial := args.Scratch(split.Parts * args.Out[0].Bytes)
	sum := cudadriver.Launch{PTX: matMulPTX, Entry: "matmul_sum", Params: append(Slots(c, partial, split.Parts, k.M*k.N, k.N), finish...)}
	sum.Grid, sum.Block = tile.SumLaunch(split.Parts, k.M*k.N)
	return []cudadriver.Launch{multiply(partial, make([]uint64, len(finish))), sum}
}

func (k matMul64) Launches(args Args) []cudadriver.Launch {
	return []cudadriver.Launch{loopLaunch(matMulPTX, "matmul_f64", ceilDiv(k.M*k.N, blockThreads),
		args.Out[0], args.In[0], args.In[1], biasAddress(args), k.M, k.N, k.K,
		choose(k.TransA, 1, k.K), choose(k.TransA, k.M, 1), choose(k.TransB, 1, k.N), choose(k.TransB, k.K, 1))}
}
