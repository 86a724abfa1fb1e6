package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/track"
	"github.com/clew/clew/volume"
)

// methodFlags are how track and eval choose the way to find a path.
type methodFlags struct {
	methods    []string
	policyPath string
	seed       uint64
	rollouts   int

	policy *agent.Policy // once trackers has read it
}

func addMethodFlags(cmd *cobra.Command, byDefault track.Method, usage string) *methodFlags {
	f := new(methodFlags)
	cmd.Flags().StringSliceVar(&f.methods, "method", []string{string(byDefault)}, usage+strings.Join(track.Methods(), ", "))
	cmd.Flags().StringVar(&f.policyPath, "policy", "", "use the policy in this `RUN` folder or file, which implies --method policy (default: the built-in one)")
	cmd.Flags().IntVar(&f.rollouts, "rollouts", track.DefaultRollouts, fmt.Sprintf("let the policy make `N` attempts from each end, from 1 to %d, and keep the best", track.MaxRollouts))
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "seed the random method with `N`")
	return f
}

// trackers returns one for each method named, at least one, in order and without repeats.
func (f *methodFlags) trackers(cmd *cobra.Command, device graph.Device) (trackers []track.Tracker, err error) {
	if f.policyPath != "" && !cmd.Flags().Changed("method") {
		f.methods = []string{string(track.ByPolicy)}
	}
	var methods []track.Method
	for _, name := range f.methods {
		method := track.Method(strings.TrimSpace(name))
		if err := method.Validate(); err != nil {
			return nil, usageErrorf("--method: %w", err)
		}
		if !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	switch {
	case f.rollouts < 1 || f.rollouts > track.MaxRollouts:
		return nil, usageErrorf("--rollouts %d: use 1 to %d", f.rollouts, track.MaxRollouts)
	case len(methods) == 0:
		return nil, usageErrorf("--method is empty: use one of %s", strings.Join(track.Methods(), ", "))
	case slices.ContainsFunc(methods, track.Method.UsesPolicy):
		if f.policy, err = f.readPolicy(); err != nil {
			return nil, err
		}
	case f.policyPath != "":
		warnf(cmd, "--policy is not used, since --method does not name policy")
		f.policyPath = ""
	}
	for _, method := range methods {
		t := track.Tracker{Method: method, Policy: f.policy, Rollouts: f.rollouts, Seed: f.seed, Device: device}
		if method == track.ByAuto && f.policyPath == "" {
			t.Policy = nil // so that it searches
		}
		trackers = append(trackers, t)
	}
	return trackers, nil
}

func (f *methodFlags) readPolicy() (*agent.Policy, error) {
	if f.policyPath == "" {
		return agent.BuiltIn()
	}
	return agent.ReadPolicy(f.policyPath)
}

// readCase reads a case, and warns if it is doubtful or unlike the cases of a policy in use.
func (f *methodFlags) readCase(cmd *cobra.Command, file string) (*volume.Case, error) {
	c, err := volume.ReadCase(file)
	if err != nil {
		return nil, err
	}
	warnings := c.Warnings()
	if f.policy != nil {
		warnings = append(warnings, f.policy.Mismatches(c)...)
	}
	for _, warning := range warnings {
		warnf(cmd, "%s", warning)
	}
	return c, nil
}
