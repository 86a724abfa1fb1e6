package main

import (
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

func newTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train (CASE|DIR)... --out RUN",
		Short: "Train a policy on cases",
		Long: `Train a policy on cases with PPO.

The folder RUN gets config.toml, with every setting, and then policy.safetensors, metrics.csv and
learning-curve.png. Flags override the settings of --config, and those override the defaults.`,
		Example: "  clew train cases --out run\n  clew train cases --out longer --config run/config.toml --steps 5000000",
		Args:    cobra.MinimumNArgs(1),
	}
	out := cmd.Flags().String("out", "", "write the run in the folder `RUN`")
	readConfig := addConfigFlags(cmd)

	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		if *out == "" {
			return usageErrorf("--out is required: name a folder for the run")
		}
		config, err := readConfig()
		if err != nil {
			return err
		}
		cases, err := readCases(cmd, args)
		if err != nil {
			return err
		}
		_, summary, err := runTraining(cmd, *out, cases, config, train.Options{Device: device})
		if err != nil {
			return err
		}
		return printResult(cmd, summary, summary.print)
	})
	return cmd
}

func readCases(cmd *cobra.Command, args []string) ([]*volume.Case, error) {
	paths, err := casePaths(args)
	if err != nil {
		return nil, err
	}
	bar := newProgress(cmd, "reading")
	defer bar.finish()
	cases := make([]*volume.Case, len(paths))
	for i, path := range paths {
		if err := cmd.Context().Err(); err != nil {
			return nil, err
		}
		if cases[i], err = volume.ReadCase(path); err != nil {
			return nil, err
		}
		bar.update(i+1, len(paths), "")
	}
	return cases, nil
}

type trainingSummary struct {
	Policy     string  `json:"policy"`
	Device     string  `json:"device"`
	Steps      int     `json:"steps"`
	Seconds    float64 `json:"seconds"`
	StepsPerS  float64 `json:"steps_per_s"`
	NaNActions int     `json:"nan_actions"`
}

func (s trainingSummary) print(w io.Writer) {
	fmt.Fprintf(w, "Trained for %d steps in %.0f s (%.0f steps/s on %s), and wrote %s\n", s.Steps, s.Seconds, s.StepsPerS, s.Device, s.Policy)
}

// runTraining is train.Run with warnings and progress on standard error.
func runTraining(cmd *cobra.Command, dir string, cases []*volume.Case, config train.Config, o train.Options) (*agent.Policy, trainingSummary, error) {
	bar := newProgress(cmd, "training")
	defer bar.finish()
	summary, begun := trainingSummary{Policy: filepath.Join(dir, agent.PolicyFile), Device: o.Device.String()}, time.Now()

	const fade = 0.95 // few episodes end in one iteration, so the share shown is over the last few dozen
	var episodes, goals float64
	o.Warn = func(message string) { warnf(cmd, "%s", message) }
	o.Progress = func(m train.Metrics, total int) {
		episodes, goals = fade*episodes+float64(m.Episodes), fade*goals+float64(m.Goals)
		summary.Steps, summary.NaNActions = m.Steps, summary.NaNActions+m.NaNActions
		bar.update(m.Steps, total, fmt.Sprintf("reward %5.2f, goals %3.0f%%", m.Reward, 100*goals/max(episodes, 1e-9)))
	}
	policy, err := train.Run(cmd.Context(), dir, cases, config, o)
	summary.Seconds = time.Since(begun).Seconds()
	summary.StepsPerS = float64(summary.Steps) / summary.Seconds
	return policy, summary, err
}
