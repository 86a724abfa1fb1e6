package plan

import (
	"slices"

	"github.com/clew/clew/graph/internal/elementwise"
)

// foldActivations lets a product apply the ReLU that is its only reader, while it still has the result at hand.
func foldActivations(launches []*Launch, outputs []Output) []*Launch {
	producer, readers := map[*Array]*Launch{}, map[*Array]int{}
	for _, l := range launches {
		producer[l.Out[0]] = l
		for _, v := range l.In {
			readers[v.Array]++
		}
	}
	for _, o := range outputs {
		readers[o.Value.Array]++
	}
	return slices.DeleteFunc(launches, func(l *Launch) bool {
		c, isChain := l.Kernel.(*Chain)
		if !isChain || len(c.Links) > 1 || c.Links[0].Fn != elementwise.ReLU || !l.In[0].Whole() {
			return false
		}
		from := producer[l.In[0].Array]
		if from == nil || readers[l.In[0].Array] > 1 {
			return false
		}
		product, isProduct := from.Kernel.(MatMul32)
		if isProduct {
			product.ReLU = true
			from.Kernel, from.Out = product, slices.Concat(l.Out, from.Out[1:])
		}
		return isProduct
	})
}
