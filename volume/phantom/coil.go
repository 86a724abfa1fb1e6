package phantom

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	minWallVox = 2
	maxWallVox = 3

	// A coil grows by trying several arcs and keeping the first few steps of the best.
	arcsTried = 20
	arcSteps  = 10
	keptSteps = 3
)

// A coil is a centreline being grown, in steps of one voxel, inside a cube.
type coil struct {
	random *rand.Rand
	radius float64 // of the lumen
	lo, hi float64 // bounds of every coordinate
	nodes  []node
	near   []int // the nodes that an arc from the last one could come close to
}

type node struct {
	at, heading r3.Vec
	bend        r3.Vec // curvature: across the heading, and as long as 1/radius of the turn
}

// pitch is the distance between the centrelines of loops that lie against each other.
func (c *coil) pitch() float64 { return 2*c.radius + (minWallVox+maxWallVox)/2.0 }

// maxBend keeps the inside of the tightest turn wider than a wall.
func (c *coil) maxBend() float64 { return 1 / (0.68 * c.pitch()) }

// grow tries to make a centreline of the given length, and reports whether it did.
func (c *coil) grow(length int) bool {
	middle, spread := (c.lo+c.hi)/2, (c.hi-c.lo)/2
	at := r3.Add(r3.Vec{X: middle, Y: middle, Z: middle}, r3.Scale(0.7*spread*c.random.Float64(), c.direction()))
	c.nodes = append(c.nodes[:0], node{at: at, heading: c.direction()})

	// Each dead end that comes before any new progress backs up further.
	longest, retreat := 0, 0
	for tries := 0; len(c.nodes) <= length; tries++ {
		if tries > 2*length {
			return false
		}
		if !c.extend() {
			retreat += keptSteps
			c.nodes = c.nodes[:max(len(c.nodes)-retreat, 1)]
		} else if len(c.nodes) > longest {
			longest, retreat = len(c.nodes), 0
		}
	}
	c.nodes = c.nodes[:length+1]
	return true
}

func (c *coil) direction() r3.Vec {
	return r3.Unit(r3.Vec{X: c.random.NormFloat64(), Y: c.random.NormFloat64(), Z: c.random.NormFloat64()})
}

// extend adds a few steps, and reports false at a dead end.
func (c *coil) extend() bool {
	head := c.nodes[len(c.nodes)-1]
	c.near = c.near[:0]
	reach := arcSteps + 2*c.pitch()
	for i, n := range c.nodes {
		if r3.Norm2(r3.Sub(n.at, head.at)) < reach*reach {
			c.near = append(c.near, i)
		}
	}

	var best r3.Vec
	least := math.Inf(1)
	for range arcsTried {
		bend := r3.Scale(c.maxBend()*math.Sqrt(c.random.Float64()), r3.Unit(r3.Cross(head.heading, c.direction())))
		// Changes of curvature cost a little, for smoothness; so does curvature, or every coil would be a tight ball.
		cost := (0.5*r3.Norm(r3.Sub(bend, head.bend))+0.3*r3.Norm(bend))/c.maxBend() + 0.4*c.random.Float64()
		head := head
		head.bend = bend
		if cost += c.strayCost(head); cost < least {
			best, least = bend, cost
		}
	}
	if math.IsInf(least, 1) {
		return false
	}
	head.bend = best
	for range keptSteps {
		head = head.next()
		c.nodes = append(c.nodes, head)
	}
	return true
}

// next returns the node one voxel further along n's circle.
func (n node) next() node {
	heading := r3.Unit(r3.Add(n.heading, n.bend))
	return node{
		at:      r3.Add(n.at, r3.Unit(r3.Add(n.heading, heading))),
		heading: heading,
		bend:    r3.Scale(1/math.Sqrt(1+r3.Norm2(n.bend)), r3.Sub(n.bend, r3.Scale(r3.Norm2(n.bend), n.heading))),
	}
}

// strayCost says how far the arc from n strays from lying against another loop. It is +Inf if the arc leaves the
// cube or thins a wall too much.
func (c *coil) strayCost(n node) float64 {
	// Nodes this few steps back are close by nature; those up to a half turn back are not yet another loop.
	own, halfTurn := int(1.3*c.pitch()), c.halfTurn()
	cost := 0.0
	for step := range arcSteps {
		n = n.next()
		if min(n.at.X, n.at.Y, n.at.Z) < c.lo || max(n.at.X, n.at.Y, n.at.Z) > c.hi {
			return math.Inf(1)
		}
		toLoop, toAny := math.Inf(1), math.Inf(1)
		for _, i := range c.near {
			back := len(c.nodes) + step - i
			if back <= own {
				break
			}
			if d := r3.Norm2(r3.Sub(c.nodes[i].at, n.at)); d < toAny {
				toAny = d
				if back > halfTurn {
					toLoop = d
				}
			}
		}
		if math.Sqrt(toAny) < 2*c.radius+minWallVox {
			return math.Inf(1)
		}
		stray := math.Abs(min(math.Sqrt(toLoop), 2*c.pitch()) - c.pitch())
		cost += math.Sqrt(stray+0.1) / arcSteps
	}
	return 2 * cost
}

func (c *coil) halfTurn() int { return int(math.Pi / c.maxBend()) }

// contact returns the share of nodes that are no more than a wall away from another loop.
func (c *coil) contact() float64 {
	touching := make([]bool, len(c.nodes))
	limit, halfTurn := 2*c.radius+maxWallVox, c.halfTurn()
	for i, a := range c.nodes {
		for j := i + halfTurn + 1; j < len(c.nodes); j++ {
			if r3.Norm2(r3.Sub(a.at, c.nodes[j].at)) <= limit*limit {
				touching[i], touching[j] = true, true
			}
		}
	}
	count := 0
	for _, t := range touching {
		if t {
			count++
		}
	}
	return float64(count) / float64(len(c.nodes))
}
