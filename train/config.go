package train

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/internal/setting"
)

// Config is every setting of a run. The same Config and cases give the same weights, bit for bit, on any
// number of threads. Ranks divide the environments and each minibatch between them.
type Config struct {
	// Steps is the number of environment steps. It is rounded up to whole iterations.
	Steps int    `toml:"steps"`
	Seed  uint64 `toml:"seed"`
	// Network is one of agent.Networks, or "auto": small for patches up to 16³, and strided above.
	Network string `toml:"network"`
	// Rules is "default" or "reference", and picks which of the two sets below is used.
	Rules string `toml:"rules"`
	// CheckpointEvery is the number of steps between the checkpoints of [Run]. At 0 they come every 30 seconds, or
	// less often if they would take over 1% of the time. It has no bearing on the results.
	CheckpointEvery int `toml:"checkpoint_every"`
	// EvalEvery is the number of steps between evaluations, if there are held-out cases.
	EvalEvery int `toml:"eval_every"`

	PPO       PPO                `toml:"ppo"`
	Default   env.DefaultRules   `toml:"default"`
	Reference env.ReferenceRules `toml:"reference"`

	// Terms are added to the reward. They are code, so no config file holds them.
	Terms []env.Term `toml:"-"`
	// Init is a policy whose weights and scaling to begin with, or nil. It is not changed. [Config.StartingFrom] sets it,
	// with the settings that go with it.
	Init *agent.Policy `toml:"-" json:"-"`
}

// PPO holds the learner's settings.
type PPO struct {
	// An iteration takes RolloutSteps steps in each of Envs environments, then makes Epochs passes over them.
	Envs         int `toml:"envs"`
	RolloutSteps int `toml:"rollout_steps"`
	Epochs       int `toml:"epochs"`
	// Minibatch must divide Envs × RolloutSteps, and for a recurrent network be a multiple of RolloutSteps. Advantages
	// are standardised within each minibatch.
	Minibatch int `toml:"minibatch"`

	// The learning rate falls linearly over the run from LearningRate to FinalRateShare of it.
	LearningRate   float64 `toml:"learning_rate"`
	FinalRateShare float64 `toml:"final_rate_share"`
	AdamBeta1      float64 `toml:"adam_beta1"`
	AdamBeta2      float64 `toml:"adam_beta2"`
	AdamEpsilon    float64 `toml:"adam_epsilon"`
	WeightDecay    float64 `toml:"weight_decay"`
	MaxGradNorm    float64 `toml:"max_grad_norm"`

	Gamma  float64 `toml:"gamma"`
	Lambda float64 `toml:"lambda"`
	// RewardScale brings returns near 1 for the critic. Metrics report rewards unscaled.
	RewardScale float64 `toml:"reward_scale"`

	// The loss is the surrogate clipped at 1 ± Clip, plus ValueWeight times the critic's mean squared error,
	// minus EntropyWeight times the policy's mean entropy.
	Clip          float64 `toml:"clip"`
	ValueWeight   float64 `toml:"value_weight"`
	EntropyWeight float64 `toml:"entropy_weight"`
}

// DefaultConfig returns the recipe that Clew trains with.
func DefaultConfig() Config {
	return Config{
		Steps: 1_000_000, Network: "auto", Rules: "default", EvalEvery: 100_000,
		PPO: PPO{
			Envs: 128, RolloutSteps: 8, Epochs: 2, Minibatch: 256,
			LearningRate: 1e-3, AdamBeta1: 0.9, AdamBeta2: 0.999, AdamEpsilon: 1e-5, MaxGradNorm: 0.5,
			Gamma: 0.95, Lambda: 0.6, RewardScale: 0.025,
			Clip: 0.2, ValueWeight: 0.5,
		},
		Default:   env.Default(),
		Reference: env.Reference(),
	}
}

// Validate returns an error that names each setting that is out of range. Whether they fit in memory is for
// [Config.CheckMemory] to say.
func (c Config) Validate() error {
	if err := c.checkRanges(); err != nil {
		return err
	}
	_, g := c.rules()
	if _, err := agent.FootprintOf(c.resolved().Network, g); err != nil {
		return err
	}
	return c.checkInit(g)
}

func (c Config) checkRanges() error {
	_, rules := env.RulesNamed(c.Rules)
	var seed error
	if c.Seed > math.MaxInt64 {
		seed = fmt.Errorf("seed is %d: TOML holds at most %d", c.Seed, int64(math.MaxInt64))
	}
	return errors.Join(
		setting.Between("steps", c.Steps, 1, math.MaxInt/2), seed, rules, within("ppo", c.PPO.validate()),
		setting.Between("checkpoint_every", c.CheckpointEvery, 0, math.MaxInt/2), setting.Between("eval_every", c.EvalEvery, 1, math.MaxInt/2),
		within("default", c.Default.Validate()), within("reference", c.Reference.Validate()),
	)
}

func within(table string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("[%s] %s", table, strings.ReplaceAll(err.Error(), "\n", "\n["+table+"] "))
}

func (p PPO) validate() error {
	err := errors.Join(
		setting.Between("envs", p.Envs, 1, 1<<16),
		setting.Between("rollout_steps", p.RolloutSteps, 1, 1<<14),
		setting.Between("epochs", p.Epochs, 1, 1000),
		setting.Positive("learning_rate", p.LearningRate),
		setting.Between("final_rate_share", p.FinalRateShare, 0, 1),
		setting.Between("adam_beta1", p.AdamBeta1, 0, 0.999999),
		setting.Between("adam_beta2", p.AdamBeta2, 0, 0.999999),
		setting.Positive("adam_epsilon", p.AdamEpsilon),
		setting.NotNegative("weight_decay", p.WeightDecay),
		setting.Positive("max_grad_norm", p.MaxGradNorm),
		setting.Between("gamma", p.Gamma, 0, 1),
		setting.Between("lambda", p.Lambda, 0, 1),
		setting.Positive("reward_scale", p.RewardScale),
		setting.Positive("clip", p.Clip),
		setting.NotNegative("value_weight", p.ValueWeight),
		setting.NotNegative("entropy_weight", p.EntropyWeight),
	)
	switch {
	case err != nil:
		return err
	case p.Minibatch < 2:
		return fmt.Errorf("minibatch is %d: it must be 2 or more, since advantages are standardised within it", p.Minibatch)
	case p.transitions()%p.Minibatch != 0:
		return fmt.Errorf("minibatch is %d: it must divide envs × rollout_steps, which is %d", p.Minibatch, p.transitions())
	}
	return nil
}

func (p PPO) transitions() int { return p.Envs * p.RolloutSteps }
func (p PPO) minibatches() int { return p.transitions() / p.Minibatch }

func (p PPO) iterationsFor(steps int) int { return (steps + p.transitions() - 1) / p.transitions() }

func (c Config) recipe() Recipe { return Recipe{c.PPO, c.Steps, c.Seed} }

func (c Config) rules() (env.Rules, env.Geometry) {
	rules, geometry := c.ruleSet()
	return rules, *geometry
}

func (c *Config) geometry() *env.Geometry {
	_, geometry := c.ruleSet()
	return geometry
}

// ruleSet points into c, at the rules in use.
func (c *Config) ruleSet() (env.Rules, *env.Geometry) {
	named, _ := env.RulesNamed(c.Rules)
	if _, isReference := named.(*env.ReferenceRules); isReference {
		return &c.Reference, &c.Reference.Geometry
	}
	return &c.Default, &c.Default.Geometry
}

// resolved returns the settings as they will be used.
func (c Config) resolved() Config {
	c.Steps = c.PPO.iterationsFor(c.Steps) * c.PPO.transitions()
	if _, g := c.rules(); c.Network == "auto" && slices.Max(g.PatchVox[:]) <= 16 {
		c.Network = "small"
	} else if c.Network == "auto" {
		c.Network = "strided"
	}
	return c
}
