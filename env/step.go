package env

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/ops/expr"
)

// A Step holds the nodes of one step of every lane. They are (N) unless noted, and describe the lane as it was
// after its move and before any reset.
type Step struct {
	Reward *G.Node // float32: the sum of the Terms
	// Terms holds the parts of the reward, by name.
	Terms map[string]*G.Node

	Terminated, Truncated *G.Node // bool: the episode ended by the rules, or was cut short; never both
	Cause                 *G.Node // int32, a Cause
	// Final is the observation after the move, which for a lane that goes on is also the next step's.
	Final Glimpse

	Position   *G.Node // (N, 3) int32; after an episode's last move it may be outside the case
	PathVoxels *G.Node // int32: the size of the path mask
	Dice       *G.Node // of the path mask and the case's mask

	Steps *G.Node // int32: those of the episode so far
	// Return, WallSum and LengthMM add up the rewards of those steps, the largest wall value on each, and their lengths.
	Return, WallSum, LengthMM *G.Node

	// Writes are the last writes of the lanes' state. They run unless they are given to graph.Drop.
	Writes []*G.Node
}

// Step adds a step to the graph: every lane makes the move of its action, and those whose episodes end begin
// new ones. The actions are (N, 3) float32, and are clamped to [0, 1]; a NaN ends its own lane's episode.
func (b *Batch) Step(actions *G.Node) (*Step, error) {
	n := b.nodes
	if err := n.expect("the actions", actions, tensor.Float32, 3); err != nil {
		return nil, err
	}

	m := n.newMove(n.Wrap(actions))
	m.draw()
	v := n.env.rules.judge(m)
	cause := m.cause(v.endings)
	reward, terms := n.zeros(), map[string]*G.Node{}
	for _, t := range m.withOwnTerms(v.terms, cause) {
		reward, terms[t.name] = reward.Add(t.value), t.value.Node
	}
	m.after.earned = m.before.earned.Add(reward)

	n.now = m.after
	step := &Step{
		Reward: reward.Node, Terms: terms,
		Terminated: ends(cause).And(truncates(cause).Not()).Node, Truncated: truncates(cause).Node, Cause: cause.Node, Final: n.glimpse(),
		Position: m.to.Node, PathVoxels: m.voxels.Node, Dice: m.dice.Node,
		Steps: m.after.steps.Node, Return: m.after.earned.Node, WallSum: m.after.wallSum.Node, LengthMM: m.after.lengthMM.Node,
	}

	n.tally(cause)
	rows, symmetry := n.randomStarts()
	n.restart(ends(cause), rows, symmetry)
	n.store()
	step.Writes = n.writes
	if err := n.Err(); err != nil {
		return nil, err
	}
	return step, nil
}

// tally counts each lane's cause, for Env.Endings.
func (n *nodes) tally(cause expr.X) {
	everyCause := make([]int, causes)
	for i := range everyCause {
		everyCause[i] = i
	}
	counts := cause.Equal(n.vector("causes", everyCause...).Expand(1)).Cast(tensor.Int64).Sum(1)
	n.endings = n.endings.Assign(n.endings.Add(counts))
}
