package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/track"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

func newTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train (CASE|DIR)... --out RUN",
		Short: "Train a policy on cases",
		Long: `Train a policy on cases with PPO.

The folder RUN gets config.toml, with every setting, and metrics.csv, TensorBoard events and
checkpoints as the run goes. It ends with policy.safetensors and learning-curve.png.
Flags override the settings of --config, and those override the defaults.

Ctrl-C saves a checkpoint first, unless the iteration takes too long. However a run was stopped,
--resume with the same cases ends it with the same weights. For job scripts, --resume-or-start
begins the run if RUN holds none.

Under mpirun, in a build with the tag mpi, the ranks divide the environments and each minibatch.`,
		Example: `  clew train cases --out run --eval unseen
  clew train cases --out run --eval unseen --resume
  clew train cases --out longer --config run/config.toml --steps 5000000
  mpirun -n 4 clew train cases --out run --device cuda`,
		Args: cobra.MinimumNArgs(1),
	}
	out := cmd.Flags().String("out", "", "write the run in the folder `RUN`")
	resume := cmd.Flags().Bool("resume", false, "go on with the run in RUN, under its own settings")
	orStart := cmd.Flags().Bool("resume-or-start", false, "as --resume, but begin the run if RUN holds none")
	heldOut := cmd.Flags().StringArray("eval", nil, "evaluate on this held-out `CASE|DIR`, and keep best.safetensors; may be repeated")
	readConfig := addRunFlags(cmd)

	onDevice(cmd, func(cmd *cobra.Command, args []string, device graph.Device) error {
		if *out == "" {
			return usageErrorf("--out is required: name a folder for the run")
		}
		if cmd.Flags().Changed("eval-every") && len(*heldOut) == 0 {
			return usageErrorf("--eval-every needs held-out cases: name them with --eval")
		}
		if isForced(cmd) && (*resume || *orStart) {
			return usageErrorf("--force replaces the run in %s, so it does not go with resuming it", *out)
		}
		own := filepath.Join(*out, train.ConfigFile)
		if _, err := os.Stat(own); err == nil && (*resume || *orStart) && !cmd.Flags().Changed("config") {
			if err := cmd.Flags().Set("config", own); err != nil {
				return err
			}
		}
		config, err := sharedConfig(cmd, readConfig, device)
		if err != nil {
			return err
		}
		o := train.RunOptions{Device: device, Group: groupOf(cmd), Evaluate: scorer(device)}
		o.Resume, o.ResumeOrStart, o.Overwrite = *resume, *orStart, isForced(cmd)
		if o.Group.Rank() > 0 {
			*heldOut = nil // rank 0 evaluates
		}
		var cases []*volume.Case
		if cases, o.HeldOut, err = readCohorts(cmd, config, args, *heldOut); err != nil {
			return err
		}
		// Without checkpoint_every the last checkpoint is about half a minute old at most, and otherwise of any age.
		if waitFor(cmd, onTerminate); config.CheckpointEvery > 0 {
			waitFor(cmd, always)
		}
		_, summary, err := runTraining(cmd, *out, cases, config, o)
		if err != nil {
			return err
		}
		return printResult(cmd, summary, summary.print)
	})
	return cmd
}

// addRunFlags is addConfigFlags, with the settings that only a run folder has.
func addRunFlags(cmd *cobra.Command) (read configReader) {
	readConfig, flags := addConfigFlags(cmd), cmd.Flags()
	checkpointEvery := flags.Int("checkpoint-every", 0, "save a checkpoint every `STEPS` (default: every 30 seconds)")
	evalEvery := flags.Int("eval-every", train.DefaultConfig().EvalEvery, "evaluate every `STEPS`, and at the end")
	return func(device graph.Device) (train.Config, error) {
		config, err := readConfig(device)
		if err != nil {
			return config, err
		}
		if flags.Changed("checkpoint-every") {
			config.CheckpointEvery = *checkpointEvery
		}
		if flags.Changed("eval-every") {
			config.EvalEvery = *evalEvery
		}
		if err := config.Validate(); err != nil {
			return config, usageErrorf("%w", err)
		}
		return config, nil
	}
}

// scorer tracks a case from both ends, with one attempt at each.
func scorer(device graph.Device) func(context.Context, *agent.Policy, *volume.Case) (train.Score, error) {
	return func(ctx context.Context, policy *agent.Policy, c *volume.Case) (train.Score, error) {
		s, err := track.Tracker{Policy: policy, Rollouts: 1, Device: device}.Score(ctx, c)
		return train.Score(s), err
	}
}

type trainingSummary struct {
	Policy     string  `json:"policy"`
	Device     string  `json:"device"`
	Ranks      int     `json:"ranks"`
	Steps      int     `json:"steps"`
	Seconds    float64 `json:"seconds"`
	StepsPerS  float64 `json:"steps_per_s"`
	NaNActions int     `json:"nan_actions"`
	// ResumedFrom steps were done before, and the seconds, the speed and the NaN actions are of the rest.
	ResumedFrom int `json:"resumed_from"`
}

func (s trainingSummary) print(w io.Writer) {
	if s.ResumedFrom == s.Steps {
		fmt.Fprintf(w, "The run had finished its %d steps, and its policy is %s\n", s.Steps, s.Policy)
		return
	}
	if s.Ranks > 1 {
		s.Device = fmt.Sprintf("%d ranks, of which the first has %s", s.Ranks, s.Device)
	}
	fmt.Fprintf(w, "Trained for %d steps in %.0f s (%.0f steps/s on %s), and wrote %s\n",
		s.Steps-s.ResumedFrom, s.Seconds, s.StepsPerS, s.Device, s.Policy)
}

// runTraining is train.Run with warnings and progress on standard error.
func runTraining(cmd *cobra.Command, dir string, cases []*volume.Case, config train.Config, o train.RunOptions) (*agent.Policy, trainingSummary, error) {
	bar := newProgress(cmd, "training")
	defer bar.finish()
	summary, begun := trainingSummary{Policy: filepath.Join(dir, agent.PolicyFile), Device: o.Device.String(), Ranks: o.Group.Size()}, time.Now()

	const fade = 0.95 // few episodes end in one iteration, so the share shown is over the last few dozen
	var episodes, goals float64
	o.Warn = func(message string) { warnf(cmd, "%s", message) }
	o.Note = func(message string) { notef(cmd, "%s", message) }
	perIteration, done := config.PPO.Envs*config.PPO.RolloutSteps, 0
	o.Progress = func(m train.Metrics, total int) {
		episodes, goals = fade*episodes+float64(m.Episodes), fade*goals+float64(m.Goals)
		done, summary.NaNActions = done+perIteration, summary.NaNActions+m.NaNActions
		bar.update(m.Steps, total, fmt.Sprintf("reward %5.2f, goals %3.0f%%", m.Reward, 100*goals/max(episodes, 1e-9)))
	}
	policy, err := train.Run(cmd.Context(), dir, cases, config, o)
	summary.Seconds = time.Since(begun).Seconds()
	summary.Steps = (config.Steps + perIteration - 1) / perIteration * perIteration
	summary.ResumedFrom, summary.StepsPerS = summary.Steps-done, float64(done)/max(summary.Seconds, 1e-9)
	return policy, summary, err
}
