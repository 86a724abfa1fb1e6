package train

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrDiverged is in the error of an iteration whose rewards, losses or gradients are not finite.
var ErrDiverged = errors.New("training diverged")

func diverged(steps int, cause, mend string) error {
	return fmt.Errorf("%w by step %d: %s is not finite; %s", ErrDiverged, steps, cause, mend)
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// checkFinite names the first thing that is not finite, in the order in which one spoils the next.
func (l *Learner) checkFinite(m Metrics) error {
	const mend = "lower learning_rate or reward_scale"
	switch term := slices.IndexFunc(l.termMeans, notFinite); {
	case term >= 0:
		return diverged(m.Steps, fmt.Sprintf("the reward term %q", l.termNames[term]), "check its settings and the cases")
	case notFinite(m.ValueLoss):
		return diverged(m.Steps, "the value loss", mend)
	case notFinite(m.PolicyLoss):
		return diverged(m.Steps, "the policy loss", mend)
	case notFinite(m.Entropy):
		return diverged(m.Steps, "the entropy", mend)
	case notFinite(m.GradNorm):
		return diverged(m.Steps, "the gradient", mend)
	}
	return nil
}
