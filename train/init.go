package train

import (
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// StartingFrom returns the settings for training on from a policy. They take its network and its geometry, but for any of
// those settings that c has changed from the default.
func (c Config) StartingFrom(p *agent.Policy) (Config, error) {
	if err := p.Validate(); err != nil {
		return c, err
	}
	usual := DefaultConfig()
	if usual.Rules, c.Init = c.Rules, p; c.Network == usual.Network {
		c.Network = p.Network.Name()
	}
	own, byDefault, policys := reflect.ValueOf(c.geometry()).Elem(), reflect.ValueOf(usual.geometry()).Elem(), reflect.ValueOf(p.Geometry)
	for i := range own.NumField() {
		if fmt.Sprint(own.Field(i)) == fmt.Sprint(byDefault.Field(i)) {
			own.Field(i).Set(policys.Field(i))
		}
	}
	return c, c.Validate()
}

// checkInit returns an error if the weights of Init would not mean the same under these settings.
func (c Config) checkInit(g env.Geometry) error {
	p := c.Init
	if p == nil {
		return nil
	}
	if err := p.Validate(); err != nil {
		return fmt.Errorf("the policy to start from: %w", err)
	}
	for _, s := range []struct {
		name         string
		here, theirs any
	}{
		{"network", c.resolved().Network, p.Network.Name()}, {"patch_size_vox", g.PatchVox, p.Geometry.PatchVox},
		{"channels", g.Channels, p.Geometry.Channels}, {"vector", g.Vector, p.Geometry.Vector},
	} {
		if fmt.Sprint(s.here) != fmt.Sprint(s.theirs) {
			return fmt.Errorf("%s is %v, but the policy to start from has %v: leave that setting out", s.name, s.here, s.theirs)
		}
	}
	return nil
}

// takeOver copies a policy's weights, and the scaling that they were learned under.
func (t *Trainer) takeOver(p *agent.Policy, cases []*volume.Case) error {
	for _, c := range cases {
		if p.Rescaled(c) != c {
			return fmt.Errorf("case %s is not in 0..1, as the cases of the policy to start from were: prepare it with Clew", c.Name)
		}
	}
	theirs := p.Network.Weights()
	for name, weight := range t.policy.Network.Weights() {
		copy(weight, theirs[name])
	}
	t.policy.Scaling = p.Scaling
	return nil
}

// sumOfWeights tells one policy from another, and is "" for none.
func sumOfWeights(p *agent.Policy) string {
	if p == nil {
		return ""
	}
	sum, weights := uint32(0), p.Network.Weights()
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		sum = crc32.Update(sum, crc32.IEEETable, memory.As[byte](weights[name]))
	}
	return fmt.Sprintf("%08x", sum)
}
