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
	switch has, takes := p.Geometry.Space(), p.Network.input; {
	case p.Network.name == "":
		return errors.New("the network has no name, so no policy file could be read: register it, and make it with NewNetwork")
	case !slices.Equal(has.Array, takes.Array):
		return fmt.Errorf("patch_size_vox is %v with %d channels, but the network takes %v with %d", has.Array[1:], has.Array[0], takes.Array[1:], takes.Array[0])
	case has.Vector != takes.Vector:
		return fmt.Errorf("the vector %q has %d numbers, but the network takes %d", p.Geometry.Vector, has.Vector, takes.Vector)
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
