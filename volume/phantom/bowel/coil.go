package bowel

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
)

const (
	// A chain has a bead for every beadPoints of the axis.
	beadPoints = 3
	linkMM     = beadPoints * pointMM
)

// A chain is an axis that is being squeezed into a room.
type chain struct {
	beads    curve.Curve
	radiiMM  []float64
	bendMM   float64 // the radius of the tightest turn
	pressed  float64 // the least distance between two loops, as a share of their radii
	contacts [][2]int
}

// coil returns an axis whose loops fill from a third to two thirds of an ellipsoid.
func coil(d dice, radiiMM []float64, typicalMM float64) curve.Curve {
	c := chain{bendMM: typicalMM * d.between(0.9, 1.5), pressed: min(d.between(0.68, 1.1), d.between(0.75, 1.2))}
	volumeMM3 := 0.0
	for i := 0; i < len(radiiMM); i += beadPoints {
		c.radiiMM, volumeMM3 = append(c.radiiMM, radiiMM[i]), volumeMM3+math.Pi*radiiMM[i]*radiiMM[i]*linkMM
	}
	roomMM := math.Cbrt(volumeMM3 / d.between(0.3, 0.65) / (4 * math.Pi / 3))
	room := r3.Scale(max(roomMM-typicalMM, 3*c.bendMM), r3.Vec{X: d.between(1, 1.25), Y: d.between(0.75, 1), Z: d.between(0.95, 1.15)})

	c.wander(d, room)
	const rounds, settling = 240, 40
	for round := range rounds {
		if round%4 == 0 {
			c.findContacts()
		}
		if round < rounds-settling {
			c.confine(room)
		}
		c.separate()
		c.straighten()
		c.relink()
	}
	return c.beads
}

// wander lays the beads along arcs. Each is the best of a few at keeping in the room, and against other loops but out of them: a
// chain that passes through itself freely is pulled into knots too tight to open.
func (c *chain) wander(d dice, room r3.Vec) {
	const tried = 10
	heading, turning, length := d.direction(), d.between(0.4, 1), int(3*c.bendMM/linkMM)
	c.beads = curve.Curve{r3.Scale(room.Y*d.Float64(), d.direction())}
	for len(c.beads) < len(c.radiiMM) {
		var best curve.Curve
		least := math.Inf(1)
		for range tried {
			turn := r3.NewRotation(min(2*turning*d.Float64(), 1)*linkMM/c.bendMM, r3.Cross(heading, d.direction()))
			arc := c.beads[len(c.beads)-1 : len(c.beads) : len(c.beads)]
			for along := heading; len(arc) <= length; {
				along = turn.Rotate(along)
				arc = append(arc, r3.Add(arc[len(arc)-1], r3.Scale(linkMM, along)))
			}
			if trespass := c.trespass(arc[1:], room); trespass < least {
				best, least = arc, trespass
			}
		}
		kept := min(2+d.IntN(length/2), len(c.radiiMM)-len(c.beads))
		c.beads, heading = append(c.beads, best[1:kept+1]...), r3.Unit(r3.Sub(best[kept], best[kept-1]))
	}
}

// trespass sums the squares of how far the beads that might come next lie in other loops, and outside the room. A bead
// that touches no other loop adds a little too.
func (c *chain) trespass(next curve.Curve, room r3.Vec) (sum float64) {
	for k, p := range next {
		i := min(len(c.beads)+k, len(c.radiiMM)-1)
		outside := max(reach(p, room)-1, 0) * room.Y
		sum += outside * outside / 4
		alone := 1.0
		for j, q := range c.beads {
			if c.mayTouch(i, j, r3.Sub(p, q), 1) {
				deep := max(c.pressed*(c.radiiMM[i]+c.radiiMM[j])-curve.Distance(p, q), 0)
				sum, alone = sum+deep*deep, 0
			}
		}
		sum += 12 * alone
	}
	return sum
}

// mayTouch reports whether bead i and an earlier one are of different loops, and within slackMM of pressing on each other.
func (c *chain) mayTouch(i, j int, apart r3.Vec, slackMM float64) bool {
	both := c.radiiMM[i] + c.radiiMM[j]
	near := c.pressed*both + slackMM
	return r3.Norm2(apart) < near*near && float64(i-j)*linkMM > 1.4*both
}

// reach is 1 on the ellipsoid.
func reach(p, room r3.Vec) float64 {
	return r3.Norm(r3.Vec{X: p.X / room.X, Y: p.Y / room.Y, Z: p.Z / room.Z})
}

func (c *chain) confine(room r3.Vec) {
	for i, p := range c.beads {
		if r := reach(p, room); r > 1 {
			c.beads[i] = r3.Scale(1-0.1*(1-1/r), p)
		}
	}
}

// findContacts lists the beads of different loops that may touch before it is called again.
func (c *chain) findContacts() {
	c.contacts = c.contacts[:0]
	for i, p := range c.beads {
		for j, q := range c.beads[:i] {
			if c.mayTouch(i, j, r3.Sub(p, q), linkMM) {
				c.contacts = append(c.contacts, [2]int{i, j})
			}
		}
	}
}

// space moves two beads a share of the way to a distance.
func (c *chain) space(i, j int, distanceMM, share float64) {
	apart := r3.Sub(c.beads[j], c.beads[i])
	move := r3.Scale(share/2*(1-distanceMM/max(r3.Norm(apart), 1e-9)), apart)
	c.beads[i], c.beads[j] = r3.Add(c.beads[i], move), r3.Sub(c.beads[j], move)
}

func (c *chain) separate() {
	for _, pair := range c.contacts {
		i, j := pair[0], pair[1]
		if least := c.pressed * (c.radiiMM[i] + c.radiiMM[j]); curve.Distance(c.beads[i], c.beads[j]) < least {
			c.space(i, j, least, 0.3)
		}
	}
}

// straighten opens the turns that are too tight, and eases the others a little.
func (c *chain) straighten() {
	deepest := linkMM * linkMM / (2 * c.bendMM)
	for i := 1; i < len(c.beads)-1; i++ {
		sag := r3.Sub(curve.Between(c.beads[i-1], c.beads[i+1], 0.5), c.beads[i])
		move := r3.Scale(max(1-deepest/max(r3.Norm(sag), 1e-9), 0.02)/3, sag)
		c.beads[i-1], c.beads[i], c.beads[i+1] = r3.Sub(c.beads[i-1], move), r3.Add(c.beads[i], r3.Scale(2, move)), r3.Sub(c.beads[i+1], move)
	}
}

func (c *chain) relink() {
	for pass := range 6 {
		for i := 1 + pass%2; i < len(c.beads); i += 2 {
			c.space(i-1, i, linkMM, 1)
		}
	}
}
