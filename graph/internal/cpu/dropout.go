package cpu

import (
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/simd/philox"
	"github.com/clew/clew/internal/simd/work"
)

func (k dropout) Tasks(args Args) []work.Task {
	count, kept := memory.As[uint64](args.In[0]), memory.As[bool](args.Out[0])
	return []work.Task{{Items: ceilDiv(k.Size, 4), Cost: 20, Run: func(_ []float32, lo, hi int) {
		for block := lo; block < hi; block++ {
			words := philox.Block(k.Seed, [4]uint32{uint32(block), k.Stream, uint32(count[0]), uint32(count[0] >> 32)})
			for i, word := range words[:min(4, k.Size-4*block)] {
				kept[4*block+i] = uint64(word) >= k.Threshold
			}
		}
	}}}
}
