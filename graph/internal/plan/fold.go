package plan

import (
	"slices"

	"github.com/clew/clew/graph/internal/elementwise"
)

// foldActivations lets a product or a convolution apply the ReLU that is its only reader, while it still has the result at
// hand. A product does the same for a ReLU's gradient.
func foldActivations(launches []*Launch, outputs []Output) []*Launch {
	producer, readers := map[*Array]int{}, map[*Array]int{}
	for _, l := range launches {
		for _, v := range l.In {
			readers[v.Array]++
		}
	}
	for _, o := range outputs {
		readers[o.Value.Array]++
	}
	var kept []*Launch
	// fold gives the work of l to the launch that makes its last operand.
	fold := func(l *Launch) (into int, ok bool) {
		c, isChain := l.Kernel.(*Chain)
		if !isChain || len(c.Links) > 1 || l.Writes > 0 || slices.ContainsFunc(l.In, func(v Value) bool { return !v.Whole() }) {
			return 0, false
		}
		link := c.Links[0]
		result := l.In[link.Operands[len(link.Operands)-1]].Array
		if into, ok = producer[result]; !ok || readers[result] > 1 || kept[into].Guard != l.Guard {
			return 0, false
		}
		switch link.Fn {
		case elementwise.ReLU:
			return into, kept[into].takeReLU()
		case elementwise.ReLUGrad:
			activation := l.In[link.Operands[0]]
			from, computed := producer[activation.Array]
			return into, computed && from < into && activation.Array.InArena() && kept[into].takeReLUGrad(activation)
		}
		return 0, false
	}
	for _, l := range launches {
		into, folded := fold(l)
		if folded {
			kept[into].Out, kept[into].folded = slices.Concat(l.Out, kept[into].Out[1:]), l.Out[0].Producer.FnName()
		} else {
			into, kept = len(kept), append(kept, l)
		}
		producer[l.Out[0]] = into
	}
	return kept
}

func (l *Launch) takeReLU() bool {
	if l.folded != "" {
		return false
	}
	switch k := l.Kernel.(type) {
	case MatMul32:
		k.ReLU = true
		l.Kernel = k
		return true
	case Custom:
		if activated := k.WithReLU(); activated != nil {
			l.Kernel = activated
			return true
		}
	}
	return false
}

// takeReLUGrad puts the activation where a bias would be.
func (l *Launch) takeReLUGrad(activation Value) bool {
	k, isProduct := l.Kernel.(MatMul32)
	if !isProduct || l.folded != "" || len(l.In) > 2 {
		return false
	}
	k.ReLUGrad = true
	l.Kernel, l.In = k, append(slices.Clip(l.In), activation)
	return true
}
