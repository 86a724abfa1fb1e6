package released

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/train"
	"github.com/clew/clew/volume"
)

// releases are the folders in testdata. Each has case.npz, policy.safetensors, expected.json, and in stopped/ a
// run with one iteration to go, which ends in that policy.
var releases = []string{"v1", "v2/recurrent"}

// The network of version 2's files is small, so that they are.
func init() {
	err := agent.Register("tiny", func(b *agent.Builder, in env.Observation) agent.Heads {
		x := b.GRU("memory", b.Dense("mix", b.Join(in.Array, in.Vector), 8).Map(graph.Tanh), 8)
		return agent.Heads{Policy: b.BetaHead("policy", x, 3), Value: b.ValueHead("value", x)}
	})
	if err != nil {
		panic(err)
	}
}

type expected struct {
	Case           map[string]string // a digest of each field
	Policy         map[string]string
	PyTorchActions []float32 `json:",omitempty"` // from testdata/actions.py
	Actions        []float32 `json:",omitempty"` // or else Clew's own when it wrote the files
	LastIteration  map[string]float64
}

// digests takes a struct's fields one by one, so that a later release can add to them.
func digests(value any, but string) map[string]string {
	found := map[string]string{}
	var add func(prefix string, v reflect.Value)
	add = func(prefix string, v reflect.Value) {
		for field, value := range v.Fields() {
			switch text := fmt.Sprint(value); {
			case field.Name == but:
			case value.Kind() == reflect.Struct:
				add(prefix+field.Name+".", value)
			case len(text) > 64:
				found[prefix+field.Name] = fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
			default:
				found[prefix+field.Name] = text
			}
		}
	}
	add("", reflect.ValueOf(value))
	return found
}

// act returns the policy's first actions at a case's two ends.
func act(t *testing.T, policy *agent.Policy, c *volume.Case) []float32 {
	rules := env.Default()
	rules.Geometry = policy.Geometry
	e, err := env.New([]*volume.Case{c}, rules, env.Options{Lanes: 2})
	require.NoError(t, err)
	defer e.Close()
	require.NoError(t, e.Reset(env.Start{Voxel: c.Start}, env.Start{Voxel: c.End, Reversed: true}))

	g := G.NewGraph()
	batch, err := e.Nodes(g)
	require.NoError(t, err)
	glimpse, err := batch.Glimpse()
	require.NoError(t, err)
	s := expr.In(g)
	in := agent.Inputs{Observation: env.Observation{Array: s.Of(e.Observe(glimpse, policy.Scaling))}}
	if glimpse.Vector != nil {
		in.Vector, in.State = s.Wrap(glimpse.Vector), s.Number(tensor.Float32, 0).Broadcast(2, policy.Network.Footprint().State)
	}
	out := policy.Network.Nodes(g).Apply(s, in)
	require.NoError(t, s.Err())
	program, err := graph.Compile(g, graph.Only(out.Mean))
	require.NoError(t, err)
	defer program.Close()
	require.NoError(t, program.RunAll())
	return slices.Clone(out.Mean.Value().(*tensor.Dense).Float32s())
}

func measures(m train.Metrics) map[string]float64 {
	return map[string]float64{
		"steps": float64(m.Steps), "episodes": float64(m.Episodes), "reward": m.Reward,
		"value_loss": m.ValueLoss, "entropy": m.Entropy, "grad_norm": m.GradNorm, "learning_rate": m.LearningRate,
	}
}

func TestReleasedFilesOpenWhole(t *testing.T) {
	if *update {
		generate(t, filepath.Join("testdata", releases[len(releases)-1]))
	}
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			dir := filepath.Join("testdata", release)
			text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
			require.NoError(t, err)
			var want expected
			require.NoError(t, json.Unmarshal(text, &want))

			c, err := volume.ReadCase(filepath.Join(dir, "case.npz"))
			require.NoError(t, err)
			assert.Subset(t, digests(*c, "Name"), want.Case)

			policy, err := agent.ReadPolicy(dir)
			require.NoError(t, err)
			assert.Subset(t, digests(*policy, "Network"), want.Policy)
			actions := append(want.PyTorchActions, want.Actions...)
			assert.InDeltaSlice(t, actions, act(t, policy, c), 1e-6)

			run := t.TempDir()
			require.NoError(t, os.CopyFS(run, os.DirFS(filepath.Join(dir, "stopped"))))
			config, err := train.ReadConfig(filepath.Join(run, train.ConfigFile))
			require.NoError(t, err)
			var done []train.Metrics
			policy, err = train.Run(t.Context(), run, []*volume.Case{c}, config, train.RunOptions{
				Resume: true, Progress: func(m train.Metrics, _ int) { done = append(done, m) },
			})
			require.NoError(t, err)
			require.Len(t, done, 1)
			// Processors round differently.
			assert.InDeltaMapValues(t, want.LastIteration, measures(done[0]), 1e-3)
			assert.InDeltaSlice(t, actions, act(t, policy, c), 1e-4)
		})
	}
}
