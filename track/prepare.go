package track

import (
	"cmp"

	"github.com/clew/clew/volume/prepare"
)

// PrepareOptions returns how to prepare a scan and its mask for this tracker. That is with everything picked from the data,
// unless its policy was trained on one preparation. A spacing other than 0 overrides either.
func (t Tracker) PrepareOptions(spacingMM float64) prepare.Options {
	if t.Policy == nil || t.Policy.Scope.AnyPreparation {
		return prepare.Options{SpacingMM: spacingMM}
	}
	like := t.Policy.Preparation
	like.SpacingMM = cmp.Or(spacingMM, like.SpacingMM)
	if o := (prepare.Options{Like: &like}); o.Validate() == nil {
		return o
	}
	return prepare.Options{SpacingMM: like.SpacingMM} // its cases recorded no more
}
