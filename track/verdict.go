package track

import "github.com/clew/clew/volume"

// A Verdict says whether a path can be trusted, from evidence that needs no true centreline.
type Verdict string

// The verdicts.
const (
	Sure     Verdict = "sure"     // no check raised a doubt
	Doubtful Verdict = "doubtful" // look at the places of its doubts
)

// A Doubt is a reason not to trust a path, at one place on it.
type Doubt struct {
	Reason   Reason       `json:"reason"`
	AtMM     float64      `json:"at_mm"`    // along the path
	Position volume.World `json:"position"` // of that point of the path
	Message  string       `json:"message"`  // the reason in plain words
}

// A Reason is a kind of doubt.
type Reason string

// The reasons.
const (
	StoppedShort     Reason = "stopped_short"     // the path does not reach the other end
	DirectionsDiffer Reason = "directions_differ" // hardly any attempt from the other end takes the same way
	UncertainJoin    Reason = "uncertain_join"    // the search may have gone from one loop into another
	UnexplainedMask  Reason = "unexplained_mask"  // it leaves out a part of the mask that is no side branch
	Ring             Reason = "ring"              // the mask is closed, so there are two ways round
	CrossesWall      Reason = "crosses_wall"      // the image shows a wall across it
	LeavesMask       Reason = "leaves_mask"       // it runs outside the mask
	Revisits         Reason = "revisits"          // the walk came back to this place, and the loop was cut out
	MaskDropped      Reason = "mask_dropped"      // much of the mask was dropped when the case was prepared
	MaskBridged      Reason = "mask_bridged"      // much of it runs through gaps that were bridged, or it takes a guessed one
	TooShort         Reason = "too_short"         // it is hardly longer than the tube is wide
	Unchecked        Reason = "unchecked"         // there is no mask, or no other end, to check it against
)
