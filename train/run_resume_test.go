package train

import (
	"context"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/clew/clew/train/internal/run"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/agent"
	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/ops/expr"
	"github.com/clew/clew/train/internal/tfevents"
	"github.com/clew/clew/volume"
)

// A trial is a run of six iterations of 64 steps, with a checkpoint after every second.
type trial struct {
	run.Folder
	cases  []*volume.Case
	config Config
	o      RunOptions
	said   []string
}

func newTrial(t *testing.T, cases []*volume.Case) *trial {
	r := &trial{Folder: run.Folder(filepath.Join(t.TempDir(), "run")), cases: cases, config: shortConfig()}
	r.config.Steps, r.config.CheckpointEvery, r.config.Default.PatchVox = 384, 128, [3]int{4, 4, 4}
	r.o.Note = func(message string) { r.said = append(r.said, message) }
	r.o.Warn = r.o.Note
	return r
}

// until runs, and is interrupted at a step unless that is 0. Later calls resume.
func (r *trial) until(t *testing.T, step int) error {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := r.o
	if step > 0 {
		o.Progress = func(m Metrics, _ int) {
			if m.Steps == step {
				cancel()
			}
		}
	}
	r.o.Resume, r.said = true, nil
	_, err := Run(ctx, string(r.Folder), r.cases, r.config, o)
	return err
}

func (r *trial) read(t *testing.T, name string) []byte {
	data, err := os.ReadFile(r.Path(name))
	require.NoError(t, err)
	return data
}

// table returns the columns of metrics.csv, but for the speed.
func (r *trial) table(t *testing.T) map[string][]string {
	f, err := os.Open(r.Path(run.Metrics))
	require.NoError(t, err)
	defer f.Close()
	rows, err := csv.NewReader(f).ReadAll()
	require.NoError(t, err)
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for i, name := range rows[0] {
			columns[name] = append(columns[name], row[i])
		}
	}
	delete(columns, "steps_per_s")
	return columns
}

func (r *trial) assertEndedAs(t *testing.T, want *trial) {
	t.Helper()
	for _, name := range []string{agent.PolicyFile, run.Checkpoint, run.Curve} {
		assert.True(t, slices.Equal(want.read(t, name), r.read(t, name)), name)
	}
	assert.Equal(t, want.table(t), r.table(t))
	events, err := os.Open(r.Path(run.Events))
	require.NoError(t, err)
	defer events.Close()
	length, steps, err := tfevents.Through(events, math.MaxInt)
	require.NoError(t, err)
	assert.Equal(t, []int{64, 128, 192, 256, 320, 384}, steps)
	assert.Len(t, r.read(t, run.Events), int(length))
}

func finishedTrial(t *testing.T, cases []*volume.Case) *trial {
	r := newTrial(t, cases)
	require.NoError(t, r.until(t, 0))
	return r
}

func TestAnInterruptedRunEndsAsAWholeOneDoes(t *testing.T) {
	cases := phantoms(t, 2)
	for name, change := range map[string]func(c *Config){
		"recurrent": func(c *Config) { c.Network, c.Default.Vector = "gru", []string{"last_move"} },
		"coverage":  func(c *Config) { c.Default.Progress = env.Coverage },
		"reference": func(c *Config) { c.Rules, c.Reference.PatchVox = "reference", [3]int{5, 6, 7} },
	} {
		t.Run(name, func(t *testing.T) {
			want, r := newTrial(t, cases), newTrial(t, cases)
			change(&want.config)
			change(&r.config)
			require.NoError(t, want.until(t, 0))
			for threads, step := range []int{64, 320} {
				r.o.Device = graph.NewCPU(1 + 2*threads)
				defer r.o.Device.Close()
				require.ErrorIs(t, r.until(t, step), context.Canceled)
				assert.Contains(t, r.said, "saved "+string(r.Folder)+" at step "+strconv.Itoa(step)+" of 384: go on with --resume")
				assert.NoFileExists(t, r.Path(agent.PolicyFile))
			}
			require.NoError(t, r.until(t, 0))
			r.assertEndedAs(t, want)
		})
	}
}

func TestADamagedCheckpointLeavesTheOneBefore(t *testing.T) {
	cases := phantoms(t, 2)
	r := newTrial(t, cases)
	require.ErrorIs(t, r.until(t, 320), context.Canceled)
	damaged := r.read(t, run.Checkpoint)
	damaged[len(damaged)/2]++
	require.NoError(t, os.WriteFile(r.Path(run.Checkpoint), damaged, 0o666))
	assert.EqualError(t, r.until(t, 0), "checkpoint "+r.Path(run.Checkpoint)+": it is damaged: its checksum does not match; "+
		"delete it and resume again, to go on from step 256 in checkpoint.previous.clew")

	// As a kill leaves them: the logs end in mid-row, and a temporary file is half written.
	require.NoError(t, os.Remove(r.Path(run.Checkpoint)))
	for _, name := range []string{run.Metrics, run.Events} {
		require.NoError(t, os.Truncate(r.Path(name), int64(len(r.read(t, name))-9)))
	}
	require.NoError(t, os.WriteFile(r.Path(".clew-A.tmp"), damaged[:99], 0o666))
	require.NoError(t, os.Chtimes(r.Path(".clew-A.tmp"), time.Time{}, time.Now().Add(-2*time.Hour)))
	require.NoError(t, r.until(t, 0))
	assert.Equal(t, []string{"resuming " + string(r.Folder) + " from step 256 of 384"}, r.said)
	assert.NoFileExists(t, r.Path(".clew-A.tmp"))
	r.assertEndedAs(t, finishedTrial(t, cases))
}

func TestAFolderIsNotWrittenOverByAccident(t *testing.T) {
	r := newTrial(t, phantoms(t, 1))
	again := func(o RunOptions) error {
		_, err := Run(t.Context(), string(r.Folder), r.cases, r.config, o)
		return err
	}
	require.ErrorIs(t, r.until(t, 64), context.Canceled)
	assert.ErrorContains(t, again(RunOptions{}), "holds an unfinished run: go on with --resume")

	r.o.Progress = func(Metrics, int) {
		for _, o := range []RunOptions{{}, {Resume: true}, {Overwrite: true}} {
			assert.ErrorContains(t, again(o), "another run is writing")
		}
	}
	require.NoError(t, r.until(t, 0))
	assert.ErrorContains(t, again(RunOptions{}), "already holds a trained policy")

	before, err := os.Stat(r.Path(agent.PolicyFile))
	require.NoError(t, err)
	r.o.Progress = func(Metrics, int) { t.Error("a finished run trained") }
	require.NoError(t, r.until(t, 0))
	assert.Contains(t, r.said[0], "already finished")
	after, err := os.Stat(r.Path(agent.PolicyFile))
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after))

	r.config.Steps = 64
	require.NoError(t, again(RunOptions{Overwrite: true}))
	assert.Equal(t, []string{"64"}, r.table(t)["steps"])
}

func TestResumingSaysWhatDiffers(t *testing.T) {
	cases := phantoms(t, 4)
	r := newTrial(t, cases[:3])
	require.ErrorIs(t, r.until(t, 64), context.Canceled)

	other, changed := *r, *cases[1]
	changed.Wall = slices.Clone(changed.Wall)
	changed.Wall[5]++
	other.cases = []*volume.Case{cases[0], &changed, cases[3]}
	other.config.Seed, other.config.PPO.Gamma, other.config.Default.PatchVox[0], other.config.Terms = 3, 0.9, 6, []env.Term{{Name: "mine"}}
	other.config.CheckpointEvery, other.config.Reference.MaxStepVox = 1, 3 // neither bears on the results
	assert.EqualError(t, other.until(t, 0), "cannot resume "+string(r.Folder)+` with other cases or settings:
  [default] patch_size_vox was [4 4 4], and is now [6 4 4]
  [ppo] gamma was 0.95, and is now 0.9
  seed was 0, and is now 3
  the added reward terms were [], and are now ["mine"]
  case phantom-001 has changed in wall_map
  case phantom-002 was in the run, and is not given now
  case phantom-003 was not in the run
Give it its own, or train in another folder`)

	moved := *cases[0]
	moved.Name = "elsewhere"
	r.cases = []*volume.Case{cases[2], cases[1], &moved}
	require.NoError(t, r.until(t, 0))
	r.assertEndedAs(t, finishedTrial(t, cases[:3]))
}

func TestTheBestPolicyIsKeptAcrossAResume(t *testing.T) {
	cases := phantoms(t, 3)
	r := newTrial(t, cases[:1])
	// The evaluations are at steps 128, 256, 320 and 384.
	scores, policies := []Score{{0.5, 0.1, 0.9}, {0.5, 0.25, 0}, {0, 1, 1}, {0.5, 0.25, 0}}, map[int][]byte{}
	calls := 0
	r.config.EvalEvery, r.o.HeldOut = 100, cases[1:]
	r.o.Evaluate = func(_ context.Context, p *agent.Policy, _ *volume.Case) (Score, error) {
		seen := trial{Folder: run.Folder(t.TempDir())}
		require.NoError(t, p.Write(seen.Path("p")))
		policies[calls/2] = seen.read(t, "p")
		calls++
		return scores[(calls-1)/2], nil
	}
	require.ErrorIs(t, r.until(t, 256), context.Canceled)
	require.NoError(t, os.WriteFile(r.Path(run.Best), []byte("from after the checkpoint"), 0o666))

	without := *r
	without.o.HeldOut = cases[1:2]
	assert.ErrorContains(t, without.until(t, 0), "held-out case phantom-002 was in the run")

	require.NoError(t, r.until(t, 0))
	assert.True(t, slices.Equal(policies[1], r.read(t, run.Best)))
	assert.Contains(t, r.said[1], "is the policy of step 256")
	assert.Equal(t, []string{"", "0.1", "", "0.25", "1", "0.25"}, r.table(t)["eval_tracked_fraction"])
}

// spoiltAfter is a reward term, with a state of its own, that is 0 for some steps of each lane and then NaN.
func spoiltAfter(steps int) env.Term {
	return env.Term{Name: "spoilt", Value: func(m env.Move) (*G.Node, error) {
		s := expr.In(m.Cases.Graph())
		clock := s.State("spoilt clock", new(G.I64))
		left := clock.Assign(clock.Add(1)).Float().RSub(steps)
		return left.Map(graph.Sqrt).Mul(s.Wrap(m.Cases).Float().Min(0)).Node, s.Err()
	}}
}

func TestADivergedRunKeepsItsLastGoodWeights(t *testing.T) {
	r := newTrial(t, phantoms(t, 1))
	r.config.Terms = []env.Term{spoiltAfter(3 * r.config.PPO.RolloutSteps)}
	err := r.until(t, 0)
	require.ErrorIs(t, err, ErrDiverged)
	assert.ErrorContains(t, err, `by step 256: the reward term "spoilt" is not finite`)
	assert.ErrorContains(t, err, "The last good weights, of step 192, are in "+r.Path(agent.PolicyFile))

	trainer := newTrainer(t, r.cases, r.config, 1)
	iterate(t, trainer, 3)
	assert.True(t, slices.Equal(policyBytes(t, trainer), r.read(t, agent.PolicyFile)))
	assert.Equal(t, []string{"64", "128", "192"}, r.table(t)["steps"])
	assert.ErrorIs(t, r.until(t, 0), ErrDiverged, "it does not pass for finished")
}

func TestWeightsSpoiltByTheLastUpdateAreNotSaved(t *testing.T) {
	r := newTrial(t, phantoms(t, 1))
	r.config.Steps, r.config.PPO.Epochs, r.config.PPO.Minibatch, r.config.PPO.LearningRate = 64, 1, 64, math.MaxFloat32
	assert.ErrorContains(t, r.until(t, 0), "by step 64: a weight is not finite; lower learning_rate. The last good weights, of step 0,")
	_, err := agent.ReadPolicy(string(r.Folder))
	assert.NoError(t, err)
}
