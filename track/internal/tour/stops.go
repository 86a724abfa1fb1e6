package tour

import "github.com/clew/clew/internal/imaging/curve"

// The stops are the start, the via points and the end, in that order. A leg leads from one to the next.

const (
	// legApart pays for any link, since the user has said that there is a way. outOfTurn pays for cutting one.
	legApart, outOfTurn = 2 * looseEnd, 2*looseEnd + 10
	// mostDisorder is as much as one exchange is expected to mend.
	mostDisorder = legApart + outOfTurn
)

func (n *network) isStop(p port) bool { return int(p/2) < 2+n.vias }

// stop returns the station of the kth stop.
func (n *network) stop(k int) int {
	switch k {
	case 0:
		return 0
	case n.vias + 1:
		return 1
	}
	return k + 1
}

// toNextStop visits the ports by which a route leaves its stations, up to a stop. It returns the port by which it enters that, or none.
func (p *pairing) toNextStop(from port, visit func(port)) port {
	for {
		visit(from)
		to := p.taken[from].to
		if to == none || p.isStop(to) {
			return to
		}
		from = to.twin()
	}
}

// isBeside reports whether a port is of the stop before or after the kth.
func (n *network) isBeside(p port, k int) bool {
	return k > 0 && int(p/2) == n.stop(k-1) || k <= n.vias && int(p/2) == n.stop(k+1)
}

func (p *pairing) surveyStops() (cost float64) {
	for k := 0; p.vias > 0 && k <= p.vias+1; k++ {
		leg := 0.0
		if k <= p.vias {
			leg = legApart
		}
		for side := range port(2) {
			switch to := p.toNextStop(port(2*p.stop(k))+side, func(port) {}); {
			case to == none:
			case !p.isBeside(to, k):
				cost += outOfTurn / 2.0 // it is met from both sides
			case k <= p.vias && int(to/2) == p.stop(k+1):
				leg = 0
			}
		}
		cost += leg
	}
	return cost
}

// cutOutOfTurn frees the dearest link of each route that joins two stops out of turn.
func (p *pairing) cutOutOfTurn() {
	for k := range p.vias + 2 {
		for side := range port(2) {
			dearest := port(2*p.stop(k)) + side
			to := p.toNextStop(dearest, func(at port) {
				if p.taken[at].cost > p.taken[dearest].cost {
					dearest = at
				}
			})
			if to != none && !p.isBeside(to, k) {
				p.free(dearest)
			}
		}
	}
}

// onward returns the port by which the kth stop is left. If neither leads to a stop, it is that which ends nearer to the next.
func (p *pairing) onward(k int) port {
	first := port(2 * p.stop(k))
	switch k {
	case 0:
		return startPort
	case p.vias + 1:
		return endPort.twin()
	}
	var left [2]float64
	for side := range port(2) {
		last := first + side
		switch to := p.toNextStop(last, func(at port) { last = at }); {
		case to == none:
			left[side] = curve.Distance(p.stations[last/2].at, p.stations[p.stop(k+1)].at)
		case int(to/2) == p.stop(k+1):
			return first + side
		default:
			return (first + side).twin()
		}
	}
	if left[1] < left[0] {
		return first + 1
	}
	return first
}
