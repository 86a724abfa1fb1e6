package tour

import (
	"cmp"
	"math"
	"slices"
)

// A search for one exchange takes at most mostSteps, and tries the mostTried best that it finds.
const mostSteps, mostTried = 2000, 16

// An exchanger improves a pairing as Lin and Kernighan's method does a tour. It frees a port and gives it another link, which
// frees a third, and so on, until it links a port that was loose or leaves one so.
type exchanger struct {
	*pairing
	share float64 // of the faults that counts

	steps, endings []step
	least          []float64 // the least rise with which the search has come to each port
	onTheWay       []int     // the last step expanded that has changed each port
	expanded       int
	before         []link
}

// A step gives a link to the head of the step before.
type step struct {
	before int
	link   link
	head   port    // the port that it frees, or none
	rise   float64 // in the cost, if the exchange ends here
}

func newExchanger(p *pairing) *exchanger {
	return &exchanger{pairing: p, least: slices.Repeat([]float64{math.Inf(1)}, len(p.taken)), onTheWay: make([]int, len(p.taken))}
}

// improve makes the best exchange that begins at a port, and reports whether there was one that lowers the cost.
func (e *exchanger) improve(first port) bool {
	const noise = 1e-9
	worst := e.share*(strandedCost(e.stranded)+min(e.disorder, mostDisorder)) - noise // that can pay
	if e.inLoop[first/2] {
		worst += e.share * closedLoop
	}
	if !e.joined {
		worst += e.share * endsApart
	}
	e.explore(first, worst)
	slices.SortStableFunc(e.endings, func(a, b step) int { return cmp.Compare(a.rise, b.rise) })
	if len(e.endings) == 0 {
		return false
	}
	faults := e.faults()
	e.before = append(e.before[:0], e.taken...)
	for _, last := range e.endings[:min(len(e.endings), mostTried)] {
		e.free(first)
		for s := last; s.before >= 0; s = e.steps[s.before] {
			e.join(e.steps[s.before].head, s.link)
		}
		if e.survey(); last.rise+e.share*(e.faults()-faults) < -noise {
			return true
		}
		copy(e.taken, e.before)
	}
	e.survey()
	return false
}

// explore sets the endings to those that raise the cost of the links by less than worst. It gives up a way that could not
// do so even if it closed for nothing.
func (e *exchanger) explore(first port, worst float64) {
	root, tail := step{before: -1, head: first}, e.taken[first].to
	e.steps, e.endings = append(e.steps[:0], root), e.endings[:0]
	if tail != none {
		if e.steps[0].rise = 2*looseEnd - e.taken[first].cost; e.steps[0].rise < worst {
			e.endings = append(e.endings, e.steps[0])
		}
	}
	for i := 0; i < min(len(e.steps), mostSteps); i++ {
		from := e.steps[i]
		if from.rise > e.least[from.head] {
			continue
		}
		e.expanded++
		for s := from; s.before >= 0; s = e.steps[s.before] {
			e.onTheWay[s.head], e.onTheWay[s.link.to] = e.expanded, e.expanded
		}
		e.onTheWay[first] = e.expanded
		for _, l := range e.links[from.head] {
			next := step{i, l, e.taken[l.to].to, from.rise + l.cost}
			if next.rise-2*looseEnd >= worst {
				break
			}
			if e.onTheWay[l.to] == e.expanded || i == 0 && l.to == tail {
				continue
			}
			if next.head == none || l.to == tail {
				next.rise -= 2 * looseEnd
			} else if next.rise -= e.taken[l.to].cost; next.rise < e.least[next.head] {
				e.least[next.head], e.steps = next.rise, append(e.steps, next)
			}
			if next.rise < worst {
				e.endings = append(e.endings, next)
			}
		}
	}
	for _, s := range e.steps {
		e.least[s.head] = math.Inf(1)
	}
}
