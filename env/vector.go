package env

import (
	"fmt"
	"slices"

	"gorgonia.org/tensor"

	"github.com/clew/clew/internal/setting"
	"github.com/clew/clew/ops"
	"github.com/clew/clew/ops/expr"
)

// A Feature is some of the numbers of the vector that a network may take beside its patches. Geometry.Vector names them.
type Feature struct {
	Size int
	// Value builds it as (N, Size) float32. It is not standardised, so keep it near 1 in size.
	Value func(l Lanes) expr.X
}

// Lanes holds what is known of each lane before it acts, as int32. Offsets are along the case's axes.
type Lanes struct {
	Cases, Symmetries expr.X // (N), as in Glimpse
	Position          expr.X // (N, 3)
	LastMove          expr.X // (N, 3), which is 0 at an episode's first step
	Goal              expr.X // (N, 3): the voxel to reach
	HasGoal           bool   // false where a policy explores, and Goal means nothing
}

// Seen turns (N, 3) offsets onto the axes of the lanes' patches, which are also those of their actions.
func (l Lanes) Seen(offsets expr.X) expr.X {
	return offsets.Scope().Of(ops.InverseOrient(offsets.Node, l.Symmetries.Node))
}

var features = setting.NewRegistry(
	setting.Entry[Feature]{Name: "last_move", Value: Feature{3, func(l Lanes) expr.X { return l.Seen(l.LastMove).Unit() }}},
	setting.Entry[Feature]{Name: "goal", Value: Feature{3, func(l Lanes) expr.X {
		direction := l.Seen(l.Goal.Sub(l.Position)).Unit()
		if !l.HasGoal {
			return direction.Mul(0)
		}
		return direction
	}}},
)

// RegisterFeature gives a feature a name for Geometry.Vector. A program that tracks with the policy must register it too.
func RegisterFeature(name string, f Feature) error {
	if f.Size < 1 || f.Value == nil {
		return fmt.Errorf("register the feature %q: it needs a Size and a Value", name)
	}
	return features.Add("feature", name, f)
}

func validateVector(names []string) error {
	for i, name := range names {
		if _, found := features.Find(name); !found || slices.Contains(names[:i], name) {
			return fmt.Errorf("vector holds %q, which is unknown or repeated: use any of %q, or a program that registers it", name, features.Names())
		}
	}
	return nil
}

// Space returns the shape of an observation.
func (g Geometry) Space() Space {
	space := Space{Array: append([]int{len(g.Channels)}, g.PatchVox[:]...)}
	for _, name := range g.Vector {
		f, _ := features.Find(name)
		space.Vector += f.Size
	}
	return space
}

// features returns the lanes' vector, or zero if the geometry has none.
func (n *nodes) features() expr.X {
	var parts []expr.X
	for _, name := range n.env.geometry.Vector {
		if n.Err() != nil {
			break
		}
		f, _ := features.Find(name)
		value := f.Value(Lanes{
			Cases: n.now.caseIndex, Symmetries: n.now.symmetry, Position: n.now.position, LastMove: n.now.lastMove,
			Goal: n.now.goal, HasGoal: !n.env.rules.teaching().open,
		})
		if err := n.expect("its values", value.Node, tensor.Float32, f.Size); err != nil {
			n.Check(fmt.Errorf("the feature %q: %w", name, err))
		}
		parts = append(parts, value)
	}
	if parts == nil {
		return expr.X{}
	}
	return n.Concat(1, parts...)
}
