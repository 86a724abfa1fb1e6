package tour

import (
	"cmp"
	"context"
	"slices"
)

const (
	// closedLoop is a little more than the cost of cutting one open, so that none is left.
	closedLoop = 2*looseEnd + 0.1
	// endsApart is the cost of leaving the ends unjoined. It is more than that of joining them and stranding the tube beyond.
	endsApart = mostStranded + 30
	// Two loose ends cost the same whatever lies between them, so without perStranded a few stations' worth of doubt would leave out
	// a metre of tube. The cap keeps a second tube from paying for a way through its wall.
	perStranded, mostStranded = 2, 40
)

func strandedCost(stations int) float64 { return float64(min(stations*perStranded, mostStranded)) }

// A pairing gives each port a link, or none.
type pairing struct {
	*network
	taken  []link
	inLoop []bool // by station
	loops  int
	joined bool
	met    []bool // by station, for survey

	// stranded counts the stations on stretches that reach neither end, once the ends are joined.
	stranded int
	// disorder is the cost of not taking the via points in turn.
	disorder   float64
	insistence float64 // the share of that which counts
}

var loose = link{none, 0}

// search begins with the cheapest links that fit, and improves on that. At first its faults cost nothing. As their cost
// rises, those that are cheapest to mend go first.
func (n *network) search(ctx context.Context) *pairing {
	p := n.greedily()
	e := newExchanger(p)
	settle := func() {
		for improved := true; improved && ctx.Err() == nil; {
			improved = false
			for first := range p.taken {
				improved = e.improve(port(first)) || improved
			}
		}
	}
	for _, e.share = range []float64{0, 0.05, 0.1, 0.2, 0.4, 0.7, 1} {
		settle()
	}
	// The order of the via points comes last, so that it changes no more than it must of the path that the user saw.
	for _, p.insistence = range []float64{0.1, 0.25, 0.5, 1} {
		if p.survey(); p.disorder > 0 {
			settle()
		}
	}
	return p
}

func (n *network) greedily() *pairing {
	p := &pairing{network: n, taken: slices.Repeat([]link{loose}, len(n.links)), inLoop: make([]bool, len(n.stations)), met: make([]bool, len(n.stations))}
	type edge struct {
		from port
		link
	}
	var edges []edge
	for from, links := range n.links {
		for _, l := range links {
			edges = append(edges, edge{port(from), l})
		}
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.cost, b.cost) })
	for _, e := range edges {
		if p.taken[e.from].to == none && p.taken[e.to].to == none {
			p.join(e.from, e.link)
		}
	}
	p.survey()
	return p
}

// join links two ports. Those that they were linked to come loose.
func (p *pairing) join(from port, l link) {
	p.free(from)
	p.free(l.to)
	p.taken[from], p.taken[l.to] = l, link{from, l.cost}
}

func (p *pairing) free(at port) {
	if other := p.taken[at].to; other != none {
		p.taken[at], p.taken[other] = loose, loose
	}
}

func (p *pairing) passesBy(at port) bool { return p.taken[at].to == at.twin() }

// follow visits the ports by which a route leaves its stations, from one on. The last has no link, or leads to an end or round
// to the first.
func (p *pairing) follow(from port, visit func(port)) (last port) {
	for last = from; ; {
		visit(last)
		to := p.taken[last].to
		if to == none || to.isEnd() || to.twin() == from {
			return last
		}
		last = to.twin()
	}
}

// survey finds the closed loops, what is stranded, and whether the ends are joined.
func (p *pairing) survey() {
	clear(p.met)
	clear(p.inLoop)
	p.loops = 0
	stations := 0
	meet := func(at port) { p.met[at/2], stations = true, stations+1 }
	p.joined = p.taken[p.follow(startPort, meet)].to == endPort
	p.follow(endPort, meet)
	fromEnds := stations
	for at := port(4); int(at) < len(p.taken); at += 2 {
		switch {
		case p.met[at/2] || p.passesBy(at):
		case p.taken[p.follow(at, meet)].to == none:
			p.follow(at.twin(), meet)
		default:
			p.loops++
			p.follow(at, func(at port) { p.inLoop[at/2] = true })
		}
	}
	if p.stranded = 0; p.joined {
		p.stranded = stations - fromEnds
	}
	if p.insistence > 0 {
		p.disorder = p.insistence * p.surveyStops()
	}
}

// faults is what the pairing costs beyond its links and its loose ends.
func (p *pairing) faults() float64 {
	cost := float64(p.loops)*closedLoop + strandedCost(p.stranded) + p.disorder
	if !p.joined {
		cost += endsApart
	}
	return cost
}
