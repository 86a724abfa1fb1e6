package agent

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

// A Policy is a network with all that tracking needs.
type Policy struct {
	// Network takes the observations of Geometry.
	Network *Network
	// Geometry is how it moved, drew and saw in training.
	Geometry env.Geometry
	// Scaling standardises its observations.
	Scaling env.Scaling
	// Preparation is that of the training cases, with the spacing always set.
	Preparation volume.Preparation
	// Scope says which other cases it can track.
	Scope Scope
}

// Scope says what a policy was taught to do without.
type Scope struct {
	// AnyPreparation is set if its training cases were prepared in different ways, Preparation being the first's.
	AnyPreparation bool `json:"any_preparation"`
	// OptionalMask is set if it was also trained with its mask channels blank.
	OptionalMask bool `json:"optional_mask"`
}

// NeedsMask reports whether the policy can track only a case that has a mask.
func (p *Policy) NeedsMask() bool { return p.Geometry.ReadsMask() && !p.Scope.OptionalMask }

// Validate returns an error if the policy cannot track.
func (p *Policy) Validate() error {
	if p == nil || p.Network == nil {
		return errors.New("the policy has no network")
	}
	if err := p.Geometry.Validate(); err != nil {
		return err
	}
	if g := p.Geometry; inputOf(g) != p.Network.input {
		return fmt.Errorf("patch_size_vox is %v with %d channels, but the network takes %v with %d",
			g.PatchVox, len(g.Channels), p.Network.input[1:], p.Network.input[0])
	}
	mean, std := p.Scaling.Mean, p.Scaling.Std
	if len(mean) != len(std) || len(mean) != 0 && len(mean) != len(p.Geometry.Channels) {
		return fmt.Errorf("the scaling is damaged: mean and std must have %d numbers each", len(p.Geometry.Channels))
	}
	if slices.ContainsFunc(slices.Concat(mean, std), notFinite) || slices.ContainsFunc(std, func(s float32) bool { return s < 0 }) {
		return fmt.Errorf("the scaling has mean %v and std %v: both must be finite, and std not negative", mean, std)
	}
	for _, w := range p.Network.parameters {
		if slices.ContainsFunc(w.data, notFinite) {
			return fmt.Errorf("the tensor %s holds NaN or infinity", w.name)
		}
	}
	return nil
}

func notFinite(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }
