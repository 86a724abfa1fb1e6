package env

import (
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

// Channels is the number of patches in an observation: the image, the wall map and the path mask.
const Channels = 3

// A Glimpse is an observation in its compact form, about a hundredth of the size: where the lanes are and
// their packed patches of the path mask. Observe gathers the rest from the cases. All its nodes are int32.
type Glimpse struct {
	Cases      *G.Node // (N)
	Centres    *G.Node // (N, 3)
	Symmetries *G.Node // (N)
	Path       *G.Node // (N, words)
}

// Parts returns the address of each node, for code that stores and restores them all alike.
func (g *Glimpse) Parts() []**G.Node { return []**G.Node{&g.Cases, &g.Centres, &g.Symmetries, &g.Path} }

func (e *Env) window(g Glimpse) ops.Window {
	return ops.Window{Size: e.geometry.PatchVox, Cases: g.Cases, Centres: g.Centres, Symmetries: g.Symmetries}
}

// Glimpse returns what the lanes see now.
func (b *Batch) Glimpse() (Glimpse, error) { return b.nodes.glimpse(), b.nodes.Err() }

func (n *nodes) glimpse() Glimpse {
	centres := n.now.position
	if size := n.env.geometry.PatchVox; n.env.geometry.SlidePatch {
		half := n.vector("half patch", size[0]/2, size[1]/2, size[2]/2)
		shapes := n.table(n.env.cohort.shape).Take(n.now.caseIndex)
		centres = centres.Clamp(half, shapes.Sub(n.vector("patch", size[:]...)).Add(half))
	}
	g := Glimpse{Cases: n.now.caseIndex.Node, Centres: centres.Node, Symmetries: n.now.symmetry.Node}
	g.Path = n.Of(ops.PackPatch(n.path, n.env.window(g))).Node
	return g
}

// Scaling standardises each channel of an observation to (value - Mean) / Std. The zero Scaling changes nothing.
type Scaling struct {
	Mean [Channels]float32 `json:"mean"`
	Std  [Channels]float32 `json:"std"`
}

// Observe returns the observation of a glimpse, as (N, Channels, D, H, W) float32. The glimpse may come from
// storage, and have any number of rows.
func (e *Env) Observe(g Glimpse, s Scaling) (*G.Node, error) {
	channels := []ops.Channel{{Volumes: e.cohort.image}, {Volumes: e.cohort.wall}, {Packed: g.Path}}
	for i := range channels {
		channels[i].Mean, channels[i].Std = s.Mean[i], s.Std[i]
	}
	return ops.GatherPatch(e.window(g), channels...)
}
