package env

import (
	"fmt"
	"slices"

	"github.com/clew/clew/ops/expr"
)

// A Cause is why an episode, a path or one half of a streamline ended.
type Cause int32

// The causes. TimeLimit and MaskFull truncate an episode; the others terminate it. Each keeps its number, and a later
// release may add more.
const (
	Running    Cause = iota // it has not ended
	Goal                    // it came near enough to the other end
	ZeroMove                // the action rounded to no move
	LeftVolume              // the move ended outside the case
	LeftTube                // the move touched a voxel outside the mask
	Jump                    // the move took a shortcut in the progress map
	HitWall                 // the move crossed a high value of the wall map
	Stalled                 // too many steps in a row got nowhere
	NaNAction               // the action was not a number
	TimeLimit               // the episode used up its steps
	MaskFull                // the path mask used up its bricks

	// No rules give these. Package track does, to a path or to one end of a streamline.

	DeadEnd     // a policy's critic had long expected little more, or a trace lost its tube
	LeftImage   // a getter's next point was outside the image
	LeftMask    // a getter's next point was too low on the stopping map
	NoDirection // a getter saw no way on
	TooLong     // the next point passed the maximum length
	FellShort   // another program's path does not come to both ends
)

// FirstOwnCause and the numbers after it are for the reasons of your own track.Getter.
const FirstOwnCause Cause = 64

// causes is the length of a table of those that rules can give, Running included.
const causes = int(MaskFull) + 1

// Causes returns those for which rules can end an episode, in order of number.
func Causes() (all []Cause) {
	for c := Running + 1; int(c) < causes; c++ {
		all = append(all, c)
	}
	return all
}

var causeNames = [...]string{
	"running", "goal", "zero_move", "left_volume", "left_tube", "jump", "hit_wall", "stalled", "nan_action", "time_limit", "mask_full",
	"dead_end", "left_image", "left_mask", "no_direction", "too_long", "fell_short",
}

// String returns the cause's name in files and reports, such as "left_tube".
func (c Cause) String() string {
	if c < 0 || int(c) >= len(causeNames) {
		return fmt.Sprintf("cause %d", int32(c))
	}
	return causeNames[c]
}

// MarshalText returns the cause's name.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a cause's name.
func (c *Cause) UnmarshalText(text []byte) error {
	i := slices.Index(causeNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("there is no cause %q: the causes are %q", text, causeNames)
	}
	*c = Cause(i)
	return nil
}

// These rely on the order of the causes that rules can give.

func ends(cause expr.X) expr.X      { return cause.Greater(int(Running)) }
func truncates(cause expr.X) expr.X { return cause.AtLeast(int(TimeLimit)) }
func fails(cause expr.X) expr.X     { return cause.Greater(int(Goal)).And(cause.Less(int(TimeLimit))) }
