package walker

import (
	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/ops/expr"
)

// applyNetwork is the only place where tracking runs the policy's network. Its rows are the first view of every lane,
// then the second, and so on: a row stays with its lane and its symmetry for a whole episode. begins, (rows) bool,
// marks the rows whose episode begins with this step.
func applyNetwork(s *expr.Scope, policy *agent.Policy, e *env.Env, views env.Glimpse, begins expr.X) agent.Outputs {
	out, err := policy.Network.Nodes(s.Graph).Forward(s.Of(e.Observe(views, policy.Scaling)).Node)
	s.Check(err)
	return out
}
