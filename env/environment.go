package env

import "github.com/clew/clew/ops/expr"

// An Environment is all that PPO needs to know of a batch of lanes, each of which runs one episode after another. It keeps
// their state in tensors of its own, which begin at the starts of episodes. An error goes to the scope.
type Environment interface {
	// Step adds one step of every lane to a graph. It calls act once, with what the lanes see, and makes the moves that it returns.
	// A lane whose episode ends begins the next in the same step.
	Step(s *expr.Scope, act func(Record) (actions expr.X)) Transition
	// Observe returns what a network takes, from a record that may have come from storage and have any number of rows.
	Observe(s *expr.Scope, r Record) Observation
}

// A Record is an observation as it is stored, which may be far smaller than what a network takes. Each node has a row for
// each lane.
type Record []expr.X

// An Observation is a network's input, in float32.
type Observation struct {
	Array  expr.X // (N, ...): for the tube environment, patches of (N, channels, D, H, W)
	Vector expr.X // (N, numbers), or zero if there is none
}

// A Space is the shape of one row of an Observation.
type Space struct {
	Array  []int
	Vector int
}

// A Transition is the outcome of a step. Its nodes are (N), and describe each lane after its move and before any reset.
type Transition struct {
	Reward                expr.X // float32
	Terminated, Truncated expr.X // bool: the episode has ended, or was cut short and still has a value
	Final                 Record // what the lanes saw then

	// Return and Steps are those of the episode so far. If they are zero, the learner counts them.
	Return, Steps expr.X
	// Info holds float32 values to report, by name.
	Info map[string]expr.X
}

// The keys of a tube environment's Transition.Info.
const (
	InfoLengthMM   = "episode_length_mm" // of an episode that ends, and otherwise 0
	InfoTermPrefix = "reward_"           // before the name of each term of the reward
)

// Scaled returns the Env as an Environment whose channels are standardised. Its records are glimpses.
func (e *Env) Scaled(scaling Scaling) Environment { return scaledEnv{e, scaling} }

type scaledEnv struct {
	env     *Env
	scaling Scaling
}

func (e scaledEnv) Step(s *expr.Scope, act func(Record) expr.X) Transition {
	record := func(g Glimpse) (r Record) {
		for _, part := range g.Parts() {
			r = append(r, s.Wrap(*part))
		}
		return r
	}
	n := e.env.newNodes(s.Graph)
	glimpse := n.glimpse()
	s.Check(n.Err())
	actions := act(record(glimpse))
	if s.Err() != nil {
		return Transition{}
	}
	step, err := (&Batch{n}).Step(actions.Node)
	if s.Check(err); err != nil {
		return Transition{}
	}
	t := Transition{
		Reward: s.Wrap(step.Reward), Terminated: s.Wrap(step.Terminated), Truncated: s.Wrap(step.Truncated),
		Final: record(step.Final), Return: s.Wrap(step.Return), Steps: s.Wrap(step.Steps),
	}
	t.Info = map[string]expr.X{InfoLengthMM: s.Wrap(step.LengthMM).Where(t.Terminated.Or(t.Truncated), 0)}
	for name, term := range step.Terms {
		t.Info[InfoTermPrefix+name] = s.Wrap(term)
	}
	return t
}

func (e scaledEnv) Observe(s *expr.Scope, r Record) Observation {
	var g Glimpse
	for i, part := range g.allParts()[:len(r)] {
		*part = r[i].Node
	}
	o := Observation{Array: s.Of(e.env.Observe(g, e.scaling))}
	if g.Vector != nil {
		o.Vector = s.Wrap(g.Vector)
	}
	return o
}
