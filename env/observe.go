package env

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
)

// A Glimpse is an observation in its compact form, about a hundredth of the size: where the lanes are and
// their packed patches of the path mask. Observe gathers the rest from the cases. All its nodes are int32.
type Glimpse struct {
	Cases      *G.Node // (N): indices into the cases given to New
	Centres    *G.Node // (N, 3): the voxels that the patches lie around
	Symmetries *G.Node // (N): each one of ops.Symmetries
	Path       *G.Node // (N, words), as ops.PackPatch gives it
}

// Parts returns the address of each node, for code that stores and restores them all alike. A later release may add
// a part, so do not rely on their number.
func (g *Glimpse) Parts() []**G.Node { return []**G.Node{&g.Cases, &g.Centres, &g.Symmetries, &g.Path} }

// Window returns where a glimpse looks, for gathering channels of your own with ops.GatherPatch.
func (e *Env) Window(g Glimpse) ops.Window {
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
	g.Path = n.Of(ops.PackPatch(n.path, n.env.Window(g))).Node
	return g
}

// Scaling standardises each of Geometry.Channels to (value - Mean) / Std. The zero Scaling changes nothing.
type Scaling struct {
	Mean []float32 `json:"mean"` // one for each channel
	Std  []float32 `json:"std"`  // likewise; 0 counts as 1
}

// Channels returns the named channels of a glimpse, for ops.GatherPatch: any of Geometry.Channels, or with no
// names all of them. One that is left out is never gathered.
func (e *Env) Channels(g Glimpse, s Scaling, names ...string) ([]ops.Channel, error) {
	all := e.geometry.Channels
	if len(names) == 0 {
		names = all
	}
	if len(s.Mean) != len(s.Std) || len(s.Mean) != 0 && len(s.Mean) != len(all) {
		return nil, fmt.Errorf("the scaling has %d means and %d deviations, for the channels %q", len(s.Mean), len(s.Std), all)
	}
	var channels []ops.Channel
	for _, name := range names {
		i := slices.Index(all, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no channel %q: the channels are %q", name, all)
		}
		c := ops.Channel{Volumes: e.cohort.volumes[name], Halved: strings.HasPrefix(name, coarse)}
		switch name {
		case "path":
			c.Packed = g.Path
		case "mask":
			var err error
			if c.Packed, err = ops.PackPatch(e.cohort.shownMask, e.Window(g)); err != nil {
				return nil, err
			}
		}
		if len(s.Mean) > 0 {
			c.Mean, c.Std = s.Mean[i], s.Std[i]
		}
		channels = append(channels, c)
	}
	return channels, nil
}

// Observe returns the observation of a glimpse, as (N, channels, D, H, W) float32, with the channels that
// Channels gives for the names. The glimpse may come from storage, and have any number of rows.
func (e *Env) Observe(g Glimpse, s Scaling, names ...string) (*G.Node, error) {
	channels, err := e.Channels(g, s, names...)
	if err != nil {
		return nil, err
	}
	return ops.GatherPatch(e.Window(g), channels...)
}
