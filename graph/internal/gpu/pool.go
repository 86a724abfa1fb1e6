package gpu

import (
	_ "embed"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

//go:embed ptx/pool.ptx
var poolPTX string

func (k maxPool) Launches(args Args) []cudadriver.Launch {
	return k.launch("max_pool_", k.Rows*k.Cols, args.Out[0], args.Out[1], args.In[0])
}

func (k maxPoolGrad) Launches(args Args) []cudadriver.Launch {
	return maxPool(k).launch("max_pool_grad_", k.Height*k.Width, args.Out[0], args.In[0], args.In[1])
}

// launch gives a thread to each element of a result whose planes have the given size.
func (k maxPool) launch(entry string, planeSize int, result, indices, source Buffer) []cudadriver.Launch {
	n := k.Planes * planeSize
	return []cudadriver.Launch{loopLaunch(poolPTX, entry+ptxType(k.Kind), ceilDiv(n, blockThreads), result, indices, source, n,
		k.Height, k.Rows, k.Down.Taps, k.Down.Pad, k.Down.Stride, k.Width, k.Cols, k.Across.Taps, k.Across.Pad, k.Across.Stride)}
}
