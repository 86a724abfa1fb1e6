package tour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// Stops that lie near each other were probably placed to mend a wrong turn, and then the way between them is direct, whatever that
// strands. But they may also lie on two loops that touch. So that way must cost under mostClearCost, unless they are within
// touchingVox, which is less than two loops are apart.
const mostClearCost, touchingVox = 25, 8.5

// overruled returns the two ports of each leg whose stops are within touchingVox. The field may be wrong there, so it puts
// their stations where they were given, heading along the leg, and takes away those that it runs over.
func (n *network) overruled(stops []r3.Vec) (legs [][2]port) {
	along := func(leg int) r3.Vec {
		if chord := r3.Sub(stops[leg+1], stops[leg]); n.vias > 0 && 0 < r3.Norm(chord) && r3.Norm(chord) < touchingVox {
			return r3.Unit(chord)
		}
		return r3.Vec{}
	}
	for k := 1; k <= n.vias; k++ {
		if s, told := &n.stations[n.stop(k)], r3.Add(along(k-1), along(k)); r3.Norm(told) > 0 {
			s.at, s.heading = stops[k], r3.Scale(math.Copysign(1, r3.Dot(s.heading, told)), s.heading)
			if r3.Cos(s.heading, told) < 0.7 {
				s.heading = r3.Unit(told)
			}
		}
	}
	for k := range n.vias + 1 {
		if along(k) == (r3.Vec{}) {
			continue
		}
		leg := [2]port{port(2 * n.stop(k)), port(2*n.stop(k+1) + 1)}
		if k == n.vias {
			leg[1] = endPort
		}
		arc, fixed := n.arc(leg[0], leg[1]), 2+n.vias
		kept := slices.DeleteFunc(n.stations[fixed:], func(s station) bool {
			_, apart := arc.Nearest(s.at)
			return apart < s.room()
		})
		n.stations, legs = n.stations[:fixed+len(kept)], append(legs, leg)
	}
	return legs
}

// bindClearWays binds the links of the cheapest way along each short leg, if that is clear.
func (n *network) bindClearWays() {
	type way struct {
		ports []port // each by which it leaves a station, then that by which it enters the next
		cost  float64
	}
	for k := 0; n.vias > 0 && k <= n.vias; k++ {
		first := port(2 * n.stop(k))
		open, settled := []way{{ports: []port{first}}, {ports: []port{first.twin()}}}, map[port]bool{}
		for len(open) > 0 && r3.Norm(r3.Sub(n.stations[n.stop(k+1)].at, n.stations[n.stop(k)].at)) < reachVox {
			slices.SortStableFunc(open, func(a, b way) int { return cmp.Compare(a.cost, b.cost) })
			w := open[0]
			at := w.ports[len(w.ports)-1]
			if open = open[1:]; int(at/2) == n.stop(k+1) {
				for pair := range slices.Chunk(w.ports[:len(w.ports)-1], 2) {
					n.bind([2]port(pair))
				}
				break
			}
			if settled[at] || len(w.ports) > 1 && n.isStop(at) {
				continue
			}
			settled[at] = true
			for _, l := range n.links[at] {
				isNew := !slices.Contains(w.ports, l.to) && !slices.Contains(w.ports, l.to.twin())
				if isNew && w.cost+l.cost < mostClearCost && len(w.ports) < mostClearPorts {
					open = append(open, way{slices.Concat(w.ports, []port{l.to, l.to.twin()}), w.cost + l.cost})
				}
			}
		}
	}
}

// mostClearPorts allows a way round a hairpin.
const mostClearPorts = 24

// bind leaves two ports no link but one between them.
func (n *network) bind(pair [2]port) {
	for _, end := range pair {
		for _, l := range n.links[end] {
			n.links[l.to] = slices.DeleteFunc(n.links[l.to], func(back link) bool { return back.to == end })
		}
	}
	n.links[pair[0]], n.links[pair[1]] = []link{{pair[1], 0}}, []link{{pair[0], 0}}
	n.bound[pair[0]/2], n.bound[pair[1]/2] = true, true
}
