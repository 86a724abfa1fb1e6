package env

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A Glimpse is an observation in its compact form, about a hundredth of the size: where the lanes are and
// their packed patches of the path mask. Observe gathers the rest from the cases. Those nodes are int32.
type Glimpse struct {
	Cases      *G.Node // (N): indices into the cases given to New
	Centres    *G.Node // (N, 3): the voxels that the patches lie around
	Symmetries *G.Node // (N): each one of ops.Symmetries
	Path       *G.Node // (N, words), as ops.PackPatch gives it
	Vector     *G.Node // (N, numbers) float32, or nil if the geometry has no Vector
}

// Parts returns the address of each node, for code that stores and restores them all alike. A Vector that is nil
// is left out, so restore them into a copy of the glimpse.
func (g *Glimpse) Parts() []**G.Node {
	parts := g.allParts()
	if g.Vector == nil {
		return parts[:len(parts)-1]
	}
	return parts
}

func (g *Glimpse) allParts() []**G.Node {
	return []**G.Node{&g.Cases, &g.Centres, &g.Symmetries, &g.Path, &g.Vector}
}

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
	g := Glimpse{Cases: n.now.caseIndex.Node, Centres: centres.Node, Symmetries: n.now.symmetry.Node, Vector: n.features().Node}
	g.Path = n.Of(ops.PackPatch(n.path, n.env.Window(g))).Node
	return g
}

// Scaling standardises each of Geometry.Channels to (value - Mean) / Std. The zero Scaling changes nothing.
type Scaling struct {
	Mean []float32 `json:"mean"` // one for each channel
	Std  []float32 `json:"std"`  // likewise; 0 counts as 1
}

// Channels returns the named channels of a glimpse, for ops.GatherPatch: any of Geometry.Channels, or with no
// names all of them. One that is left out is never gathered. A registered channel is no ops.Channel, and is an error.
func (e *Env) Channels(g Glimpse, s Scaling, names ...string) (channels []ops.Channel, err error) {
	if len(names) == 0 {
		names = e.geometry.Channels
	}
	for _, name := range names {
		mean, std, err := e.scalingOf(s, name)
		if err != nil {
			return nil, err
		}
		if _, computed := computedChannels.Find(name); computed {
			return nil, fmt.Errorf("the channel %q is made of nodes: get it from Observe", name)
		}
		c, err := e.source(g, name)
		if err != nil {
			return nil, err
		}
		c.Mean, c.Std = mean, std
		channels = append(channels, c)
	}
	return channels, nil
}

func (e *Env) scalingOf(s Scaling, name string) (mean, std float32, err error) {
	all := e.geometry.Channels
	switch i := slices.Index(all, name); {
	case len(s.Mean) != len(s.Std) || len(s.Mean) != 0 && len(s.Mean) != len(all):
		return 0, 0, fmt.Errorf("the scaling has %d means and %d deviations, for the channels %q", len(s.Mean), len(s.Std), all)
	case i < 0:
		return 0, 0, fmt.Errorf("there is no channel %q: the channels are %q", name, all)
	case len(s.Mean) > 0:
		return s.Mean[i], s.Std[i], nil
	}
	return 0, 0, nil
}

// source returns one of Geometry.sources, unscaled.
func (e *Env) source(g Glimpse, name string) (c ops.Channel, err error) {
	c = ops.Channel{Volumes: e.cohort.volumes[name], Halved: strings.HasPrefix(name, coarse)}
	switch name {
	case "path":
		c.Packed = g.Path
	case "mask":
		c.Packed, err = ops.PackPatch(e.cohort.shownMask, e.Window(g))
	}
	return c, err
}

// Observe returns the patches of a glimpse, as (N, channels, D, H, W) float32: the named ones of Geometry.Channels, or
// with no names all of them. The glimpse may come from storage, and have any number of rows.
func (e *Env) Observe(g Glimpse, scaling Scaling, names ...string) (*G.Node, error) {
	if len(names) == 0 {
		names = e.geometry.Channels
	}
	if g.Cases == nil {
		return nil, errors.New("the glimpse is empty")
	}
	s := expr.In(g.Cases.Graph())
	var parts []expr.X
	for len(names) > 0 {
		if c, computed := computedChannels.Find(names[0]); computed {
			mean, std, err := e.scalingOf(scaling, names[0])
			s.Check(err)
			parts, names = append(parts, e.compute(s, g, names[0], c).Sub(float64(mean)).Div(float64(cmp.Or(std, 1)))), names[1:]
			continue
		}
		// Neighbours that are gathered share one launch.
		n := 1
		for ; n < len(names) && !slices.Contains(computedChannels.Names(), names[n]); n++ {
		}
		channels, err := e.Channels(g, scaling, names[:n]...)
		if err != nil {
			return nil, err
		}
		parts, names = append(parts, s.Of(ops.GatherPatch(e.Window(g), channels...))), names[n:]
	}
	return s.Concat(1, parts...).Node, s.Err()
}
