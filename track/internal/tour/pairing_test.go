package tour

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func randomNetwork(random *rand.Rand, stations int) *network {
	n := &network{stations: make([]station, stations), links: make([][]link, 2*stations)}
	for from := range port(2 * stations) {
		for to := range from {
			unused := from == startPort.twin() || from == endPort.twin() || to == startPort.twin() || to == endPort.twin()
			if !unused && (to == from.twin() || random.IntN(4) == 0) {
				cost := 25 * random.Float64()
				n.links[from], n.links[to] = append(n.links[from], link{to, cost}), append(n.links[to], link{from, cost})
			}
		}
	}
	for _, links := range n.links {
		slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.cost, b.cost) })
	}
	return n
}

// costOf counts loops as the links too many for a forest, and so shares nothing with survey.
func costOf(taken []link) (cost float64) {
	tree := make([]int, len(taken)/2)
	for i := range tree {
		tree[i] = i
	}
	for from, l := range taken {
		switch {
		case l.to == none:
			cost += looseEnd
		case l.to < port(from):
			cost += l.cost
			a, b := tree[from/2], tree[l.to/2]
			if a == b && l.to != port(from).twin() {
				cost += closedLoop
			}
			for i := range tree {
				if tree[i] == a {
					tree[i] = b
				}
			}
		}
	}
	if tree[0] != tree[1] {
		return cost + endsApart
	}
	return cost + strandedCost(strandedIn(taken, tree))
}

// strandedIn counts from the trees, by station. A closed loop has a cost of its own.
func strandedIn(taken []link, tree []int) (stranded int) {
	stations, open := map[int]int{}, map[int]bool{}
	for from, l := range taken {
		stations[tree[from/2]] += from % 2
		open[tree[from/2]] = open[tree[from/2]] || l.to == none
	}
	for id, count := range stations {
		if open[id] {
			stranded += count
		}
	}
	return stranded - stations[tree[0]]
}

// leastCost tries every way to pair the ports from one on.
func leastCost(n *network, taken []link, from port) float64 {
	if int(from) == len(taken) {
		return costOf(taken)
	}
	least := leastCost(n, taken, from+1)
	for _, l := range n.links[from] {
		if l.to > from && taken[from].to == none && taken[l.to].to == none {
			taken[from], taken[l.to] = l, link{from, l.cost}
			least = math.Min(least, leastCost(n, taken, from+1))
			taken[from], taken[l.to] = loose, loose
		}
	}
	return least
}

func TestTheSearchNearlyAlwaysFindsTheCheapestPairing(t *testing.T) {
	const networks = 200
	random, cheapest := rand.New(rand.NewPCG(1, 2)), 0
	for range networks {
		n := randomNetwork(random, 7)
		p := n.search(t.Context())
		for from, l := range p.taken {
			require.True(t, l.to == none || p.taken[l.to].to == port(from) && slices.Contains(n.links[from], l))
		}
		require.Zero(t, p.loops)
		if costOf(p.taken) < leastCost(n, slices.Repeat([]link{loose}, len(n.links)), 0)+1e-9 {
			cheapest++
		}
	}
	t.Logf("%d of %d", cheapest, networks)
	assert.GreaterOrEqual(t, cheapest, networks*9/10)
}
