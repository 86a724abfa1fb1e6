package plan

import G "gorgonia.org/gorgonia"

// A Cost is work that the graph does not show.
type Cost struct {
	Kind   string
	Node   *G.Node // that causes it
	Bytes  int
	Reason string
}

// The kinds of Cost.
const (
	StateCopy    = "state copy"
	LayoutCopy   = "layout copy"
	ResultCopy   = "result copy"
	FallbackCost = "fallback"
	Transfer     = "transfer"
	Wait         = "wait"
)

// HiddenCosts lists the plan's copies and fallbacks.
func (p *Plan) HiddenCosts() []Cost {
	costs := []Cost{}
	for _, l := range p.Launches {
		if s := l.Out[0].Producer; s.cost != "" && len(l.Fused) <= 1 {
			costs = append(costs, Cost{s.cost, l.Node, l.Out[0].Bytes(), s.reason})
		}
	}
	return costs
}
