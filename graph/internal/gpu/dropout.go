package gpu

import (
	_ "embed"

	"github.com/clew/clew/internal/gpu/cudadriver"
)

//go:embed ptx/dropout.ptx
var dropoutPTX string

func (k dropout) Launches(args Args) []cudadriver.Launch {
	return []cudadriver.Launch{loopLaunch(dropoutPTX, "dropout", ceilDiv(k.Size, 4*blockThreads),
		args.Out[0], args.In[0], k.Size, k.Seed, uint64(k.Stream), k.Threshold)}
}
