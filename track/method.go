package track

import (
	"fmt"
	"slices"
	"strings"
)

// A Method is a way to find a path, by its name on the command line.
type Method string

const (
	// ByAuto is ByGeodesic where the mask is a clean tube, and ByPolicy where loops are fused in it.
	ByAuto Method = "auto"
	// ByPolicy takes the mean action of a trained policy.
	ByPolicy Method = "policy"
	// ByGeodesic takes the minimal path between the case's ends, where it is costly to be near the mask's boundary
	// or, in a fused mask, on a wall. It needs no training, and never leaves the mask.
	ByGeodesic Method = "geodesic"
	// ByRandom takes random actions under the tracking rules, which shows what chance alone scores.
	ByRandom Method = "random"
)

// Methods returns the name of every method.
func Methods() []string {
	return []string{string(ByAuto), string(ByPolicy), string(ByGeodesic), string(ByRandom)}
}

// Validate returns an error if there is no such method.
func (m Method) Validate() error {
	if !slices.Contains(Methods(), string(m)) {
		return fmt.Errorf("there is no method %q: use one of %s", string(m), strings.Join(Methods(), ", "))
	}
	return nil
}
