package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/checkpoint"
	"github.com/clew/clew/internal/files/inputfile"
	"github.com/clew/clew/internal/runfile"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

// A run folder's checkpoints, the latest first, and the files that are for other programs to show.
var (
	checkpointFiles = []string{runfile.Checkpoint, runfile.Previous}
	runRecords      = map[string]string{
		train.ConfigFile: "settings", runfile.Metrics: "table of metrics", runfile.Curve: "learning curve",
		runfile.Events: "log for TensorBoard",
	}
)

func holds(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func isRunFolder(dir string) bool {
	return slices.ContainsFunc(append([]string{agent.PolicyFile, runfile.Metrics}, checkpointFiles...), func(name string) bool {
		return holds(dir, name) && holds(dir, train.ConfigFile)
	})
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

func readPolicyInfo(path string) (*policyInfo, error) {
	p, err := agent.ReadPolicy(path)
	if err != nil {
		return nil, err
	}
	footprint, err := agent.FootprintOf(p.Network.Name(), p.Geometry)
	return &policyInfo{"policy", p.Network.Name(), footprint.Weights, p.NeedsMask(), p.Geometry, p.Preparation, p.Scope}, err
}

func (p *policyInfo) print(w io.Writer) {
	fmt.Fprintf(w, "policy    the network %s, with %d weights\n", p.Network, p.Weights)
	fmt.Fprintf(w, "patch     %s (z, y, x) of %s\n", formatSizes(p.Geometry.PatchVox[:]), strings.Join(p.Geometry.Channels, ", "))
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
	info, err := readPolicyInfo(path)
	if err != nil {
		return err
	}
	return printResult(cmd, info, info.print)
}

// checkpointSteps returns the environment steps that a run had taken when it saved the checkpoint.
func checkpointSteps(path string) (steps int, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("checkpoint %s: %w", path, err)
		}
	}()
	file, err := inputfile.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return 0, err
	}
	var run struct{ Steps int }
	_, err = checkpoint.Read(data, &run)
	return run.Steps, err
}

func describeCheckpoint(cmd *cobra.Command, path string) error {
	steps, err := checkpointSteps(path)
	if err != nil {
		return err
	}
	return printResult(cmd, map[string]any{"kind": "checkpoint", "steps": steps}, func(w io.Writer) {
		fmt.Fprintf(w, "A training checkpoint at step %d. It is no policy: 'clew train --resume' goes on from it.\n", steps)
	})
}

func describeRun(cmd *cobra.Command, dir string) error {
	config, err := train.ReadConfig(filepath.Join(dir, train.ConfigFile))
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
	}{Kind: "run", TotalSteps: config.Steps, Rules: config.Rules, Seed: config.Seed}
	for _, name := range checkpointFiles {
		if !holds(dir, name) || info.Checkpoint != "" {
			continue
		}
		if steps, err := checkpointSteps(filepath.Join(dir, name)); err != nil {
			warnf(cmd, "%v", err)
			info.Unreadable = append(info.Unreadable, name)
		} else {
			info.Steps, info.Checkpoint = steps, name
		}
	}
	if holds(dir, agent.PolicyFile) {
		if info.Policy, err = readPolicyInfo(dir); err != nil {
			return err
		}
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
