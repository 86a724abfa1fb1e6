package env

import (
	"fmt"
	"slices"
	"strings"

	"gorgonia.org/tensor"

	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A Channel is a patch of the observation that is computed from others.
type Channel struct {
	// Reads names the channels that it is made from: built-in ones, or arrays of the cases.
	Reads []string
	// Value builds it as (N, 1, D, H, W) float32, from an unscaled patch of that shape for each of Reads. The window is
	// for gathering more. It is also given stored glimpses, so it must keep no state.
	Value func(w ops.Window, patches ...expr.X) expr.X
}

var computedChannels = setting.NewRegistry[Channel]()

// RegisterChannel gives a channel a name for Geometry.Channels. A program that tracks with the policy must register it too.
func RegisterChannel(name string, c Channel) error {
	isComputed := func(read string) bool {
		_, found := computedChannels.Find(read)
		return found || read == name
	}
	switch {
	case c.Value == nil || len(c.Reads) == 0 || slices.ContainsFunc(c.Reads, isComputed):
		return fmt.Errorf("register the channel %q: it needs a Value, and Reads that are built in or arrays of the cases", name)
	case slices.Contains(channelNames, name) || strings.HasPrefix(name, coarse):
		return fmt.Errorf("register the channel %q: that name is taken", name)
	}
	c.Reads = slices.Clone(c.Reads)
	return computedChannels.Add("channel", name, c)
}

// sources returns the channels that are gathered from the cases, for the geometry's own and for those that they read.
func (g Geometry) sources() (names []string) {
	for _, name := range g.Channels {
		if c, computed := computedChannels.Find(name); computed {
			names = append(names, c.Reads...)
		} else {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// compute returns a registered channel of a glimpse, unscaled.
func (e *Env) compute(s *expr.Scope, g Glimpse, name string, c Channel) expr.X {
	var patches []expr.X
	for _, read := range c.Reads {
		source, err := e.source(g, read)
		s.Check(err)
		patches = append(patches, s.Of(ops.GatherPatch(e.Window(g), source)))
	}
	if s.Err() != nil {
		return s.Wrap(nil)
	}
	value := c.Value(e.Window(g), patches...)
	if want := patches[0].Shape(); s.Err() == nil && (!slices.Equal(value.Shape(), want) || value.Node.Dtype() != tensor.Float32) {
		s.Check(fmt.Errorf("the channel %q must be float32 of shape %v", name, want))
	}
	return s.Wrap(value.Node)
}
