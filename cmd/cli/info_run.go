package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

// isRunRecord reports whether a file of a run is one that other programs show.
func isRunRecord(name string) bool {
	return slices.Contains(train.RunFiles(), name) && filepath.Ext(name) != ".safetensors" && !strings.HasPrefix(name, "checkpoint")
}

func holds(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

type policyInfo struct {
	Kind        string             `json:"kind"`
	Network     string             `json:"network"`
	Weights     int                `json:"weights"`
	NeedsMask   bool               `json:"needs_mask"`
	Geometry    env.Geometry       `json:"geometry"`
	Preparation volume.Preparation `json:"preparation"`
	Scope       agent.Scope        `json:"scope"`
}

func newPolicyInfo(p *agent.Policy) *policyInfo {
	if p == nil {
		return nil
	}
	return &policyInfo{"policy", p.Network.Name(), p.Network.Footprint().Weights, p.NeedsMask(), p.Geometry, p.Preparation, p.Scope}
}

func (p *policyInfo) print(w io.Writer) {
	fmt.Fprintf(w, "policy    the network %s, with %d weights\n", p.Network, p.Weights)
	fmt.Fprintf(w, "patch     %s (z, y, x) of %s\n", formatSizes(p.Geometry.PatchVox[:]), strings.Join(p.Geometry.Channels, ", "))
	if len(p.Geometry.Vector) > 0 {
		fmt.Fprintf(w, "vector    %s\n", strings.Join(p.Geometry.Vector, ", "))
	}
	fmt.Fprintf(w, "step      up to %g voxels along each axis\n", p.Geometry.MaxStepVox)
	if p.NeedsMask {
		fmt.Fprintln(w, "mask      needed")
	} else {
		fmt.Fprintln(w, "mask      not needed")
	}
	if p.Scope.AnyPreparation {
		fmt.Fprintln(w, "cases     prepared in several ways, the first with:")
	}
	fmt.Fprintf(w, "spacing   %.4g mm\n", p.Preparation.SpacingMM)
	printPreparation(w, p.Preparation)
}

func describePolicy(cmd *cobra.Command, path string) error {
	policy, err := agent.ReadPolicy(path)
	if err != nil {
		return err
	}
	info := newPolicyInfo(policy)
	return printResult(cmd, info, info.print)
}

func describeCheckpoint(cmd *cobra.Command, path string) error {
	steps, err := train.CheckpointSteps(path)
	if err != nil {
		return err
	}
	return printResult(cmd, map[string]any{"kind": "checkpoint", "steps": steps}, func(w io.Writer) {
		fmt.Fprintf(w, "A training checkpoint at step %d. It is no policy: 'clew train --resume' goes on from it.\n", steps)
	})
}

func describeRun(cmd *cobra.Command, dir string) error {
	status, err := train.ReadStatus(dir)
	if err != nil {
		return err
	}
	info := struct {
		Kind       string      `json:"kind"`
		Steps      int         `json:"steps"` // at the latest sound checkpoint, or 0
		Checkpoint string      `json:"checkpoint,omitempty"`
		Unreadable []string    `json:"unreadable_checkpoints,omitempty"`
		TotalSteps int         `json:"total_steps"`
		Rules      string      `json:"rules"`
		Seed       uint64      `json:"seed"`
		Policy     *policyInfo `json:"policy"` // nil until the run has ended
	}{
		"run", status.Steps, status.Checkpoint, slices.Sorted(maps.Keys(status.Unreadable)),
		status.Config.Steps, status.Config.Rules, status.Config.Seed, newPolicyInfo(status.Policy),
	}
	for _, name := range info.Unreadable {
		warnf(cmd, "%v", status.Unreadable[name])
	}
	return printResult(cmd, info, func(w io.Writer) {
		fmt.Fprintf(w, "run       %d steps under the %s rules, with seed %d\n", info.TotalSteps, info.Rules, info.Seed)
		if info.Steps > 0 {
			fmt.Fprintf(w, "saved     a checkpoint at step %d\n", info.Steps)
		}
		if len(info.Unreadable) > 0 {
			fmt.Fprintf(w, "damaged   %s; to resume, delete that first\n", strings.Join(info.Unreadable, " and "))
		}
		if info.Policy == nil {
			fmt.Fprintln(w, "policy    none yet; if the run has stopped, go on with 'clew train --resume'")
		} else {
			info.Policy.print(w)
		}
	})
}
