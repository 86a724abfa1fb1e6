package cpu

import (
	"fmt"
	"runtime"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph/internal/node"
	"github.com/clew/clew/internal/simd/work"
)

func (k *fallback) Tasks(args Args) []work.Task {
	return []work.Task{{Items: 1, Run: func([]float32, int, int) {
		in := make([]G.Value, len(k.In))
		for i, t := range k.In {
			in[i] = node.ValueOver(t.Dtype, t.Shape, node.CloneBytes(args.In[i]))
		}
		result, err := k.Op.Do(in...)
		runtime.KeepAlive(in) // Do may call their Data methods: see DataOf
		if err != nil {
			panic(err)
		}
		data, err := node.ContiguousBytes(result)
		if err != nil || result.Dtype() != k.Out.Dtype || len(data) != len(args.Out[0]) {
			panic(fmt.Sprintf("Do did not give the node's %v of shape %v", k.Out.Dtype, k.Out.Shape))
		}
		copy(args.Out[0], data)
	}}}
}

func (k *host) Tasks(args Args) []work.Task {
	return []work.Task{{Items: 1, Run: func([]float32, int, int) {
		copy(args.Out[0], args.In[0])
		if err := k.Change(args.Out[0]); err != nil {
			panic(err) // the device returns it
		}
	}}}
}
