package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/train"
)

// A configReader returns the settings that the flags ask for, on a device.
type configReader func(graph.Device) (train.Config, error)

// addConfigFlags gives cmd --config, and the flags that override it.
func addConfigFlags(cmd *cobra.Command) (read configReader) {
	defaults, flags := train.DefaultConfig(), cmd.Flags()
	path := flags.String("config", "", "read settings from this TOML `FILE`")
	steps := flags.Int("steps", defaults.Steps, "train for `N` environment steps, rounded up to whole iterations")
	seed := flags.Uint64("seed", defaults.Seed, "seed all that is random with `N`")
	rules := flags.String("rules", defaults.Rules, "train under the rules `NAME`: "+strings.Join(env.RuleSets(), ", "))
	progress := flags.String("progress", string(defaults.Default.Progress), "pay for this `SOURCE` of progress: "+strings.Join(env.Progresses(), ", "))
	network := flags.String("net", defaults.Network, "train the network `NAME`: auto, "+strings.Join(agent.Networks(), ", "))
	start := flags.String("init", "", "start from this `POLICY`, with its network and geometry: builtin, a run folder or a file")

	return func(device graph.Device) (config train.Config, err error) {
		if config = defaults; flags.Changed("config") {
			if config, err = train.ReadConfig(*path); err != nil {
				return config, err
			}
		}
		if flags.Changed("steps") {
			config.Steps = *steps
		}
		if flags.Changed("seed") {
			config.Seed = *seed
		}
		if flags.Changed("rules") {
			config.Rules = *rules
		}
		if flags.Changed("progress") {
			if config.Default.Progress = env.Progress(*progress); config.Rules == "reference" && config.Default.Progress != env.Geodesic {
				return config, usageErrorf("--progress %s needs the default rules: the reference rules know only the geodesic", *progress)
			}
		}
		if flags.Changed("net") {
			config.Network = *network
		}
		if flags.Changed("init") {
			policy, err := readPolicyNamed(*start)
			if err != nil {
				return config, fmt.Errorf("--init: %w", err)
			}
			if config, err = config.StartingFrom(policy); err != nil {
				return config, usageErrorf("%w", err)
			}
		}
		if err := config.Validate(); err != nil {
			return config, usageErrorf("%w", err)
		}
		if !flags.Changed("config") {
			config = config.WithBatchFor(device)
		}
		return config, nil
	}
}

// sharedConfig returns rank 0's settings on every rank. Each reads the policy to start from for itself.
func sharedConfig(cmd *cobra.Command, read configReader, device graph.Device) (train.Config, error) {
	config, err := fromRankZero(cmd, func() (train.Config, error) { return read(device) })
	if start := cmd.Flags().Lookup("init"); err == nil && start.Changed && config.Init == nil {
		config.Init, err = readPolicyNamed(start.Value.String())
	}
	return config, err
}

func readPolicyNamed(name string) (*agent.Policy, error) {
	if name == "builtin" {
		return agent.BuiltIn()
	}
	return agent.ReadPolicy(name)
}
